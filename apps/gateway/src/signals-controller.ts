import { Controller } from '@nestjs/common';
import { BaseCore, SignalsApi } from '@pawl/runtime';
import { mayControl, type User } from './access/user.ts';
import { Checked, Route, type CheckedRequest } from './http/route.ts';

@Controller()
export class SignalsController {
  private readonly signals: SignalsApi;

  constructor(core: BaseCore) {
    this.signals = new SignalsApi(core);
  }

  @Route('sendSignal')
  send(@Checked() { body, user }: CheckedRequest<'sendSignal'>): Promise<{ runs: string[] }> {
    return this.signals.send(body, senderOf(user));
  }

  @Route('sendMessage')
  sendMessage(@Checked() { body, user }: CheckedRequest<'sendMessage'>): Promise<{ runs: string[] }> {
    return this.signals.sendMessage(body, senderOf(user));
  }
}

function senderOf(user: User): Parameters<SignalsApi['send']>[1] {
  return { name: user.name, groups: user.groups, may: (start) => mayControl(user, start) };
}
