import { describe } from 'vitest';
import { cases } from './cases.suite.ts';
import { deciding } from './deciding.suite.ts';
import { useDesk } from './desk.fixture.ts';
import { files } from './files.suite.ts';
import { inbox } from './inbox.suite.ts';
import { pages } from './pages.suite.ts';
import { processes } from './processes.suite.ts';
import { questions } from './questions.suite.ts';
import { runs } from './runs.suite.ts';
import { signIn } from './sign-in.suite.ts';
import { workflows } from './workflows.suite.ts';

// One file, so that the suites share a browser and a Pawl.
const desk = useDesk();

describe('signing in', () => signIn(desk));
describe('the inbox', () => inbox(desk));
describe('deciding', () => deciding(desk));
describe('questions', () => questions(desk));
describe('runs', () => runs(desk));
describe('files', () => files(desk));
describe('workflows', () => workflows(desk));
describe('processes', () => processes(desk));
describe('cases', () => cases(desk));
describe('every page', () => pages(desk));
