import { expect, test, vi } from 'vitest';
import { readShareReport } from '../share-report';
import { receiveShare, type Share } from './share-intake';

function post(...parts: [string, string | File][]) {
  const body = new FormData();
  for (const [name, value] of parts) body.append(name, value);
  return new Request('http://localhost/share', { method: 'POST', body });
}

const reportOf = (url: string) => readShareReport(new URL(url, 'http://localhost').searchParams);

test('title, text and link are kept, each once', async () => {
  const store = vi.fn(async (_: Share) => []);
  const link = 'https://example.org/a';
  await receiveShare(post(['title', 'Recipe'], ['text', `Try\n${link}`], ['url', link]), store);
  expect(store).toHaveBeenCalledWith({ text: `Recipe\nTry\n${link}`, files: [] });
});

test('an empty file is a file, but a file field left blank is not', async () => {
  const store = vi.fn(async (_: Share) => []);
  const blank = await receiveShare(post(['files', new File([], '')], ['text', ' ']), store);
  expect(reportOf(blank)?.outcome).toBe('empty');
  const empty = await receiveShare(post(['files', new File([], 'empty.txt')]), store);
  expect(reportOf(empty)?.outcome).toBe('stored');
  expect(store).toHaveBeenCalledOnce();
});

test('U9 refused extensions reach the page, each once', async () => {
  const refused = ['a.exe', 'B.EXE', 'Makefile'].map((path) => ({ path, message: '' }));
  const url = await receiveShare(post(['text', 'hi']), async () => refused);
  expect(reportOf(url)).toEqual({ outcome: 'stored', refused: ['.exe', ''] });
});

test('a share that cannot be read or stored is reported as failed', async () => {
  vi.spyOn(console, 'error').mockImplementation(() => undefined);
  const garbled = new Request('http://localhost/share', { method: 'POST', body: 'no form' });
  expect(reportOf(await receiveShare(garbled, async () => []))?.outcome).toBe('failed');
  const full = () => Promise.reject(new Error('full'));
  expect(reportOf(await receiveShare(post(['text', 'hi']), full))?.outcome).toBe('failed');
});

test('a link cannot put its own words in the report', () => {
  expect(reportOf('/?share=stored&refused=.call+this+number')?.refused).toEqual([]);
  expect(reportOf('/?share=other')).toBeUndefined();
});
