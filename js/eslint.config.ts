import javascript from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

export default defineConfig(
  { ignores: ['**/dist', '**/generated'] },
  javascript.configs.recommended,
  typescript.configs.recommended,
);
