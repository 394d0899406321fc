import { readdirSync, readFileSync } from "node:fs";
import { defineConfig } from "vite";

// Vite's own list leaves out the fonts and what only the worker uses.
const licences = {
  name: "licences",
  generateBundle() {
    const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
    const notices = Object.entries(packages)
      .filter(([folder, { dev }]) => folder && !dev && !folder.includes("@types/"))
      .map(([folder, { version }]) => {
        const files = readdirSync(folder).filter((name) => /^licen[cs]e/i.test(name));
        if (!files.length) this.error(`${folder} has no licence file.`);
        const texts = files.sort().map((name) => readFileSync(`${folder}/${name}`, "utf8").trim());
        return [`==== ${folder.split("node_modules/").at(-1)} ${version} ====`, ...texts].join("\n\n");
      });
    this.emitFile({ type: "asset", fileName: "LICENCES.txt", source: notices.join("\n\n\n") + "\n" });
  },
};

// Nothing is cached, so names need no hash, and a rebuild changes files in place.
const output = { entryFileNames: "[name].js", chunkFileNames: "[name].js", assetFileNames: "[name][extname]" };

export default defineConfig({
  base: "./",
  plugins: [licences],
  worker: { rolldownOptions: { output } },
  build: {
    outDir: "../docedit/web/static",
    emptyOutDir: true,
    assetsDir: "",
    assetsInlineLimit: 0,
    modulePreload: false,
    chunkSizeWarningLimit: 1000,
    rolldownOptions: { output, checks: { pluginTimings: false } },
  },
});
