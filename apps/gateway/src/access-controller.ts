import { Controller } from '@nestjs/common';
import { Authenticator, type SignIn } from './access/authenticator.ts';
import type { User } from './access/user.ts';
import { Checked, Route, type CheckedRequest } from './http/route.ts';

@Controller()
export class AccessController {
  constructor(private readonly authenticator: Authenticator) {}

  @Route('getSignIn')
  signIn(): Promise<SignIn> {
    return this.authenticator.signIn();
  }

  @Route('getUser')
  user(@Checked() { user }: CheckedRequest<'getUser'>): User {
    return user;
  }
}
