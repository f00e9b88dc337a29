// Before it continues a log of an older format, the host verifies the migrated copy in a worker thread. Its Python
// wheel lacks that worker's file, so this hook makes it call the same verifier directly.
const modules = require("node:module");

const registerHooks = modules.registerHooks;
const PERSISTENCE = "/dsh-session-persistence-jsonl/lib/index.js";
const IN_WORKER = "verifyCurrentFile: verifyCurrentGenerationInWorker";
const DIRECTLY = "verifyCurrentFile: defaultGenerationRuntime.verify";

function load(url, context, nextLoad) {
  const result = nextLoad(url, context);
  return url.endsWith(PERSISTENCE) ? { ...result, source: `${result.source}`.replace(IN_WORKER, DIRECTLY) } : result;
}

// The host's own loader does not pass a module on to earlier hooks, so ours has to be registered after it.
modules.registerHooks = (theirs) => {
  const registered = registerHooks(theirs);
  if (theirs.load) registerHooks({ load });
  return registered;
};
