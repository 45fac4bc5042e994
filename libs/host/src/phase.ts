/** Whether the process has finished starting and has not begun to stop. */
export class Phase {
  serving = false;
  stopping = false;
}
