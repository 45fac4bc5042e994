/** A debugger that attaches is told of every script that the process has loaded. */
export const NOTE_SCRIPTS = `const session = new (require('node:inspector').Session)();
process.on('exit', () => {
  const urls = [];
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => urls.push(params.url));
  session.post('Debugger.enable');
  require('node:fs').writeFileSync('scripts.json', JSON.stringify(urls));
});`;
