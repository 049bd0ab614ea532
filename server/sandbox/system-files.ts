// What programs need of the machine in order to run. The sandbox shows nothing else unasked.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { orElse } from '../storage/processes';

const words = (text: string): string[] => text.trim().split(/\s+/);

const LINUX = words(`/usr /bin /sbin /lib /lib32 /lib64 /sys /nix/store /gnu/store
  /run/current-system /home/linuxbrew/.linuxbrew /var/cache/fontconfig /var/lib/texmf
  /var/lib/ghostscript`);
const MACOS = words(`/usr /bin /sbin /dev /System /nix/store /opt/homebrew /opt/local
  /Library/Apple /Library/Developer /Library/Fonts /Library/Frameworks /Library/Java
  /Applications/Xcode.app /private/etc /private/var/db/dyld /private/var/db/timezone
  /private/var/db/xcode_select_link /private/var/select`);
/** The rest of /etc holds the settings of the machine's services, with their passwords. */
const ETC = new RegExp(
  `^(${words(`ld[.-].* alternatives passwd group nsswitch.conf hosts protocols services localtime
    timezone locale.alias os-release ssl pki ca-certificates crypto-policies gnutls fonts terminfo
    magic mime.types papersize matplotlibrc (python|java|ImageMagick).* perl R texmf ghostscript`).join(
    '|',
  )})$`,
);
/** They name the machine's package mirrors, and are shown unless they hold a password too. */
const MIRROR_SETTINGS = ['/etc/pip.conf', '/etc/npmrc', '/etc/gitconfig'];
const PASSWORD = /:\/\/[^\s/]*@|auth|password|token/i;

/** Data and keys that are kept among the system's files. */
export const SYSTEM_SECRETS = words(`/etc/ssl/private /etc/pki/tls/private /usr/src /usr/local/src
  /usr/local/var /opt/homebrew/var /opt/local/var /home/linuxbrew/.linuxbrew/var`).concat(
  process.platform === 'linux' ? ['/usr/local/etc'] : [],
);

export function systemFiles(): string[] {
  if (process.platform !== 'linux') return MACOS;
  const settings = orElse(() => readdirSync('/etc'), []).filter((name) => ETC.test(name));
  const mirrors = MIRROR_SETTINGS.filter((path) =>
    orElse(() => !PASSWORD.test(readFileSync(path, 'utf8')), false),
  );
  return [...LINUX, ...settings.map((name) => join('/etc', name)), ...mirrors];
}
