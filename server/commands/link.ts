import { existsSync } from 'node:fs';
import { HoldallError } from '#protocol/errors';
import type { Config } from '../config';
import { openDatabase } from '../storage/database';
import { layoutOf } from '../storage/layout';
import { Settings, type Setting } from '../storage/settings';
import { SignInCodes, signInLink } from '../transport/access/sign-in-codes';

/** Where the server was last reached, so that `link` needs no flag but `--dir`. */
export function lastAddress(settings: Settings): Setting<string> {
  return settings.define('last-address', '');
}

/** Whoever can write to the state folder owns the server, so this needs no credential. */
export function printLink({ dir }: Config): void {
  const { database: path } = layoutOf(dir);
  if (!existsSync(path)) {
    const message = `Holdall has never run on ${dir}. Give the server's folder with --dir`;
    throw new HoldallError('not-found', message);
  }
  const database = openDatabase(path);
  const address = lastAddress(new Settings(database)).get();
  console.log(signInLink(address, new SignInCodes(database).issueLink()));
  database.close();
}
