import { expect, test } from 'vitest';
import { testCoreDeps } from '../../../tests/support/core-deps';
import { Credentials } from './credentials';
import {
  LINK_LIFETIME_MS,
  PAIRING_LIFETIME_MS,
  SignInCodes,
  WRONG_CODES_PER_MINUTE,
} from './sign-in-codes';

const WRONG = 'wrong, has expired or was already used';

function setUp() {
  const core = testCoreDeps();
  const clock = { now: 0 };
  return { core, clock, codes: new SignInCodes(core.database, () => clock.now) };
}

test('S1 either half of a pairing spends both', () => {
  const { codes } = setUp();
  const [typed, scanned] = [codes.issuePairing(null), codes.issuePairing(null)];
  codes.redeem(typed.typedCode);
  codes.redeem(scanned.linkCode);
  for (const code of [typed, scanned].flatMap((used) => [used.linkCode, used.typedCode])) {
    expect(() => codes.redeem(code)).toThrow(WRONG);
  }
});

test('a code is understood however a person types it', () => {
  const { codes } = setUp();
  const { typedCode } = codes.issuePairing(null);
  const sloppy = typedCode.toLowerCase().replace('-', ' ').replace(/0/g, 'o').replace(/1/g, 'l');
  expect(() => codes.redeem(sloppy)).not.toThrow();
});

test('S1 pairings and links expire', () => {
  const { codes, clock } = setUp();
  const pairing = codes.issuePairing(null);
  const [early, late] = [codes.issueLink(), codes.issueLink()];

  clock.now = PAIRING_LIFETIME_MS;
  expect(() => codes.redeem(pairing.typedCode)).toThrow(WRONG);
  expect(() => codes.redeem(pairing.linkCode)).toThrow(WRONG);
  codes.redeem(early);
  clock.now = LINK_LIFETIME_MS;
  expect(() => codes.redeem(late)).toThrow(WRONG);
});

test('S1 wrong guesses hold typed codes back for a minute, but never a link', () => {
  const { codes, clock } = setUp();
  const { typedCode } = codes.issuePairing(null);
  for (let n = 0; n < WRONG_CODES_PER_MINUTE; n++) expect(() => codes.redeem('')).toThrow(WRONG);

  expect(() => codes.redeem(typedCode)).toThrow('Too many wrong codes');
  codes.redeem(codes.issueLink());
  clock.now = 60_000;
  codes.redeem(typedCode);
});

test('S1 a revoked device cannot come back by a pairing that it offered', () => {
  const { codes, core } = setUp();
  const credentials = new Credentials(core);
  const { caller } = credentials.issue('device', 'A lost phone');
  const { linkCode } = codes.issuePairing(caller.id);
  credentials.revoke('device', caller.id);
  expect(() => codes.redeem(linkCode)).toThrow(WRONG);
});

test("S1 a device's new code ends its last one, and no other", () => {
  const { codes, core } = setUp();
  const credentials = new Credentials(core);
  const [laptop, phone] = ['Laptop', 'Phone'].map((name) => credentials.issue('device', name));
  const link = codes.issueLink();
  const [old, other, fresh] = [laptop, phone, laptop].map((d) => codes.issuePairing(d!.caller.id));

  expect(() => codes.redeem(old!.typedCode)).toThrow(WRONG);
  expect(() => codes.redeem(old!.linkCode)).toThrow(WRONG);
  for (const code of [fresh!.typedCode, other!.typedCode, link]) codes.redeem(code);
});
