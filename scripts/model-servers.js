// Real model servers and weights for `npm run test:models`, kept outside the repository.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { findProgram } from './programs.js';
import { fail, run, say } from './run.js';

export const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'holdall-tests');

const SERVERS = join(CACHE, 'servers');
const PACKAGES = ['ollama=0.24.*=cpu*', 'llama.cpp=9222=cpu*', 'huggingface_hub'];

/** @param {'ollama' | 'llama-server' | 'hf'} name */
export function programPath(name) {
  return join(SERVERS, 'bin', name);
}

export function ensureModelServers() {
  if (existsSync(programPath('llama-server'))) return;
  const conda = findProgram('micromamba', 'mamba', 'conda');
  if (!conda)
    fail('Ollama and llama.cpp come from conda-forge: install micromamba, and run this again');
  say(`installing Ollama and llama.cpp in ${SERVERS}`);
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  if (!run([conda, 'create', '--yes', '--prefix', SERVERS, ...channel, ...PACKAGES])) {
    fail('the model servers could not be installed; the output is above');
  }
}

/**
 * Downloads files of a model from Hugging Face, and gives their folder.
 * @param {string} repository
 * @param {string[]} files
 */
export function download(repository, files) {
  const folder = join(CACHE, 'downloads', repository.replace(/.*\//, ''));
  if (files.every((file) => existsSync(join(folder, file)))) return folder;
  if (!run([programPath('hf'), 'download', repository, ...files, '--local-dir', folder])) {
    fail(`${repository} could not be downloaded; the output is above`);
  }
  return folder;
}
