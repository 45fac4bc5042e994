import '@fontsource-variable/inter/wght.css';
import './styles/index.css';
import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { hasCode } from './api/request.ts';
import { finishSignIn } from './session/oidc.ts';
import { keepSessionFresh } from './session/refresh.ts';
import { App } from './shell/app.tsx';

const queries = new QueryClient({
  defaultOptions: {
    queries: {
      networkMode: 'always',
      retry: (failures, error) => failures < 1 && hasCode(error, 'UNAVAILABLE'),
    },
    // A decision made offline fails at once. It must not be sent later, when nobody is looking.
    mutations: { networkMode: 'always' },
  },
});

await finishSignIn();
keepSessionFresh();
createRoot(document.querySelector('#root') ?? document.body).render(
  <StrictMode>
    <QueryClientProvider client={queries}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
);
