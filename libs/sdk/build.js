// Builds the package twice, as ES modules and as CommonJS, each with its types. `npm pack` runs it.
import { execSync } from 'node:child_process';
import { copyFileSync, rmSync, writeFileSync } from 'node:fs';

const compile = (flags) => execSync(`tsc --project tsconfig.build.json ${flags}`, { stdio: 'inherit' });

rmSync('dist', { recursive: true, force: true });
compile('--outDir dist/esm');
compile('--outDir dist/cjs --module commonjs --moduleResolution bundler --noCheck');
writeFileSync('dist/cjs/package.json', '{ "type": "commonjs" }\n');
copyFileSync('../../LICENSE', 'dist/LICENSE');
