// @nestjs/swagger depends on swagger-ui-dist, whose install script sends analytics, and a package cannot override its
// dependencies for those who install it. So both are built into dist/node_modules, where Node looks first.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

const pathOf = (specifier) => fileURLToPath(import.meta.resolve(specifier));

const VIEWER = [
  ...['absolute-path.js', 'swagger-ui.css', 'favicon-16x16.png', 'favicon-32x32.png', 'LICENSE', 'NOTICE'],
  ...['swagger-ui-bundle.js', 'swagger-ui-standalone-preset.js'].flatMap((name) => [name, `${name}.LICENSE.txt`]),
];

function generateBundle() {
  const emit = (fileName, source) => this.emitFile({ type: 'asset', fileName, source });
  emit('@nestjs/swagger/package.json', JSON.stringify({ type: 'module', exports: './index.js' }));
  for (const name of VIEWER) emit(`swagger-ui-dist/${name}`, readFileSync(pathOf(`swagger-ui-dist/${name}`)));
}

export default defineConfig({
  logLevel: 'warn',
  plugins: [{ name: 'swagger-files', generateBundle }],
  ssr: { noExternal: true, external: ['@nestjs/common', '@nestjs/core', '@fastify/static'] },
  build: {
    ssr: pathOf('@nestjs/swagger'),
    outDir: '../../dist/node_modules',
    emptyOutDir: true,
    license: { fileName: '@nestjs/swagger/LICENSES.md' },
    rolldownOptions: { output: { entryFileNames: '@nestjs/swagger/index.js' } },
  },
});
