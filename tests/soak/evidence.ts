import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TestInfo } from '@playwright/test';
import type { Profile } from '../support/chromium';
import type { ServerProcess } from '../support/server';

/** With the server's log, which a failed test has anyway, this tells at which end a file went. */
export class Evidence {
  readonly history: string[] = [];

  constructor(
    private readonly testInfo: TestInfo,
    private readonly server: ServerProcess,
    private readonly profile: Profile,
  ) {}

  /** Chromium replaces a database that it finds damaged, so it is copied before Chromium looks. */
  keepKilledBrowser() {
    const copy = this.testInfo.outputPath('killed-browser');
    rmSync(copy, { recursive: true, force: true });
    for (const name of ['IndexedDB', 'WebStorage']) {
      cpSync(join(this.profile.folder, 'Default', name), join(copy, name), {
        recursive: true,
        filter: (path) => !path.endsWith('.blob'),
      });
    }
    for (const file of readdirSync(copy, { recursive: true, encoding: 'utf8' })) {
      if (!file.endsWith('leveldb/LOG')) continue;
      const lines = readFileSync(join(copy, file), 'utf8').split('\n');
      this.history.push(...lines.filter((line) => /corrupt|error|dropping/i.test(line)));
    }
  }

  keepAll() {
    writeFileSync(this.testInfo.outputPath('history.txt'), this.history.join('\n'));
    cpSync(this.server.layout.state, this.testInfo.outputPath('state'), { recursive: true });
    cpSync(this.profile.folder, this.testInfo.outputPath('profile'), { recursive: true });
  }
}
