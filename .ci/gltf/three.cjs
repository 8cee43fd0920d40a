// Usage: node three.cjs SECONDS FOLDER...
// Poses each folder's model.glb in three.js, and writes three.png and the world-space vertices as three.json.
const fs = require("fs");
const http = require("http");
const path = require("path");
const puppeteer = require("puppeteer-core");

const THREE_FOLDER = path.join(path.dirname(require.resolve("three")), "..");
const PAGE = `<script type="importmap">{"imports": {"three": "/build/three.module.js"}}</script>`;

// Runs in the page.
async function play(base64, clipName, seconds) {
  const THREE = await import("three");
  const { GLTFLoader } = await import("/examples/jsm/loaders/GLTFLoader.js");
  const bytes = Uint8Array.from(atob(base64), (it) => it.charCodeAt(0));
  const { scene, animations } = await new GLTFLoader().parseAsync(bytes.buffer, "");
  const mixer = new THREE.AnimationMixer(scene);
  mixer.clipAction(THREE.AnimationClip.findByName(animations, clipName)).play();
  mixer.update(seconds);
  scene.updateMatrixWorld(true);

  const points = [];
  scene.traverse((object) => {
    object.frustumCulled = false;
    if (object.isLight) object.visible = false;
    for (let vertex = 0; object.isMesh && vertex < object.geometry.attributes.position.count; vertex++) {
      points.push(object.localToWorld(object.getVertexPosition(vertex, new THREE.Vector3())));
    }
  });
  const { center, radius } = new THREE.Box3().setFromPoints(points).getBoundingSphere(new THREE.Sphere());
  const camera = new THREE.OrthographicCamera(-radius, radius, radius, -radius, -radius, radius);
  camera.position.copy(center);
  const sun = new THREE.DirectionalLight(0xffffff, 2);
  sun.position.set(-1, 2, 3);
  scene.add(sun, new THREE.AmbientLight(0xffffff, 1.2));
  window.renderer ??= new THREE.WebGLRenderer({ alpha: true, antialias: true });
  renderer.setSize(256, 256);
  renderer.render(scene, camera);
  return { points: points.map((it) => it.toArray()), png: renderer.domElement.toDataURL().split(",")[1] };
}

async function main(seconds, ...folders) {
  const server = http.createServer(({ url }, response) => {
    const isScript = url.endsWith(".js");
    response.setHeader("Content-Type", isScript ? "text/javascript" : "text/html");
    response.end(isScript ? fs.readFileSync(path.join(THREE_FOLDER, path.normalize(url))) : PAGE);
  });
  await new Promise((ready) => server.listen(0, "127.0.0.1", ready));
  const args = ["--no-sandbox", "--enable-unsafe-swiftshader"];
  const browser = await puppeteer.launch({ executablePath: "/usr/bin/chromium", args, timeout: 300_000 });
  try {
    const page = await browser.newPage();
    page.on("console", (message) => console.log(`three.js: ${message.text()}`));
    await page.goto(`http://127.0.0.1:${server.address().port}/`, { timeout: 300_000 });
    for (const folder of folders) {
      const read = (name, encoding) => fs.readFileSync(path.join(folder, name), encoding);
      const { points, png } = await page.evaluate(play, read("model.glb", "base64"), read("clip.txt", "utf8"), +seconds);
      fs.writeFileSync(path.join(folder, "three.json"), JSON.stringify(points));
      fs.writeFileSync(path.join(folder, "three.png"), png, "base64");
    }
  } finally {
    await browser.close();
    server.close();
  }
}

main(...process.argv.slice(2));
