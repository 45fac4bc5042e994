import { useMutation, useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { get, hasCode, send } from '../api/request.ts';
import { Form } from '../ui/form.tsx';
import { Notice, Problem } from '../ui/notice.tsx';
import { Loading } from '../ui/states.tsx';
import type { Oidc } from './grants.ts';
import { beginSignIn } from './oidc.ts';
import { keepToken, storedNotice } from './token.ts';

interface Ways {
  readonly tokens: boolean;
  readonly oidc?: Oidc;
}

export function SignInPage(): ReactNode {
  const ways = useQuery({ queryKey: ['auth'], queryFn: () => get<Ways>('/v1/auth') });
  const leave = useMutation({ mutationFn: beginSignIn });
  // While the provider is away the gateway cannot say, and static tokens still work.
  const { oidc, tokens = ways.isError } = ways.data ?? {};
  const notice = storedNotice();
  return (
    <main className="gate">
      <title>Sign in · Pawl</title>
      <div className="card stack">
        <img src="/logo.svg" alt="" width={40} height={40} />
        <h1>Sign in to Pawl</h1>
        {notice && <Notice tone="info">{notice}</Notice>}
        <Problem error={ways.error ?? leave.error} />
        {ways.isPending && <Loading />}
        {oidc && (
          <button className="primary" onClick={() => leave.mutate(oidc)}>
            Continue with single sign-on
          </button>
        )}
        {oidc && tokens && <p className="divider">or</p>}
        {tokens && <TokenForm primary={!oidc} />}
      </div>
    </main>
  );
}

function TokenForm({ primary }: { primary: boolean }): ReactNode {
  const [token, setToken] = useState('');
  const signIn = useMutation({ mutationFn: signInWith });
  return (
    <Form className="stack" action={signIn} onSubmit={() => signIn.mutate(token.trim())}>
      <label className="field">
        Access token
        <input type="password" required value={token} onChange={({ target }) => setToken(target.value)} />
      </label>
      <Problem error={signIn.error} />
      <button className={primary ? 'primary' : undefined}>Sign in</button>
    </Form>
  );
}

async function signInWith(token: string): Promise<void> {
  const refusal = new Error('That token is not accepted. Check that you copied all of it.');
  if (!/^[!-~]+$/.test(token)) throw refusal;
  await send('/v1/me', { headers: { authorization: `Bearer ${token}` } }).catch((error: unknown) => {
    throw hasCode(error, 'UNAUTHENTICATED') ? refusal : error;
  });
  keepToken(token);
  location.reload();
}
