// Runs the Khronos validator on each GLB file below a folder.
// Fails on any error, and on any kind of warning for which docs/convert.md gives no reason.
const fs = require("fs");
const path = require("path");
const validator = require("gltf-validator");

const ERROR = 0;
const WARNING = 1;
const docs = fs.readFileSync(path.join(__dirname, "../../docs/convert.md"), "utf8");

function* glbFiles(folder) {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) yield* glbFiles(file);
    else if (file.endsWith(".glb")) yield file;
  }
}

async function main(folder) {
  const files = [...glbFiles(folder)].sort();
  const warnings = new Map();
  let failed = 0;
  for (const file of files) {
    const { issues } = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), { maxIssues: 0 });
    const warned = new Set(issues.messages.filter((it) => it.severity === WARNING).map((it) => it.code));
    warned.forEach((code) => warnings.set(code, (warnings.get(code) ?? 0) + 1));
    const isFault = (it) => it.severity === ERROR || (it.severity === WARNING && !docs.includes(`\`${it.code}\``));
    const fault = issues.messages.find(isFault);
    if (fault) {
      failed += 1;
      console.log(`${path.relative(folder, file)}: ${fault.code} at ${fault.pointer}: ${fault.message}`);
    }
  }
  warnings.forEach((count, code) => console.log(`warning ${code}: ${count} files`));
  console.log(`${files.length} files validated, ${failed} failed`);
  process.exitCode = failed > 0 || files.length === 0 ? 1 : 0;
}

main(process.argv[2]);
