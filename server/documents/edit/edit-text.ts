// EditFile, for Word files and decks.
import { HoldallError } from '#protocol/errors';
import type { Reworked, TextEdit } from '../jobs';
import { Archive } from '../office/archive';
import { readOffice } from '../office/read-office';
import { switchOf } from '../office/xml';
import { Editor, NOTES } from './apply';
import { commentInWord, commentOnSlide } from './comments';
import { findMatch } from './find';
import { Parts } from './parts';
import { deckPassages, wordPassages } from './passages';
import { planOf } from './plan';
import { Revisions } from './revisions';
import { addressesIn, anchorsIn } from './wording';

const NOT_IN_XML = /(?![\t\n\r\x7f-\x9f])[\p{Cc}\p{Cs}\ufffe\uffff]/u;

export async function editText(bytes: Buffer, edit: TextEdit): Promise<Reworked> {
  const { track = false, comment } = edit;
  const date = new Date().toISOString().replace(/\.\d+/, '');
  const oldText = edit.oldText.replace(/\r\n?/g, '\n');
  const newText = edit.newText.replace(/\r\n?/g, '\n');
  if (NOT_IN_XML.test(newText + (comment ?? ''))) {
    throw refusal('The new text holds a control character, which an Office file cannot.');
  }
  if (addressesIn(newText).some((address) => !oldText.includes(address))) {
    throw refusal('EditFile changes wording. Add a link or change its address with Python.');
  }
  const parts = await openParts(bytes);
  const { archive, main } = parts;
  const isDeck = parts.root(main).name === 'presentation';
  if (isDeck && track) {
    throw refusal(
      'PowerPoint has no tracked changes. Leave out track, and give a comment that says what the text was.',
    );
  }
  const passages = isDeck ? deckPassages(parts) : wordPassages(parts);
  const match = await findMatch(parts, passages, { oldText, newText });
  const steps = planOf(match);
  if (steps.length === 0 && !comment) {
    throw refusal(
      'The wording would stay the same. EditFile changes no formatting, and no automatic number.',
    );
  }

  const { passage } = match;
  const names = new Set(
    passages.flatMap(({ part, copies }) => [part, ...copies.map((copy) => copy.part)]),
  );
  const revisions = new Revisions(
    [...names].map((name) => parts.root(name)),
    date,
  );
  if (comment && passage.slide) commentOnSlide(parts, passage.slide, comment, date);
  else if (comment) commentInWord(parts, match, comment, revisions);
  const editor = new Editor(revisions, track);
  if (anchorsIn(newText) < anchorsIn(oldText)) editor.notes.add(NOTES.kept);
  for (const each of [passage, ...passage.copies]) editor.apply(each, steps);

  const done = steps[0] ? `Edited ${passage.where}${track ? ', as a tracked change' : ''}.` : '';
  const notes = [done, comment ? 'Added the comment.' : '', ...editor.notes];
  if (comment && isDeck) notes.push('The comment is on the slide as a whole.');
  const settings = archive.optionalXml(archive.relationsOf(main).targetOf('settings'));
  if (steps[0] && edit.track === undefined && switchOf(settings, 'trackRevisions')) {
    notes.push('This file has Track Changes on, but without track this edit is not tracked.');
  }
  return { bytes: parts.save(), notes: notes.filter(Boolean) };
}

export async function openParts(bytes: Buffer): Promise<Parts> {
  const archive = bytes.toString('latin1', 0, 2) === 'PK' ? await Archive.open(bytes) : undefined;
  const main = archive?.mainPart();
  if (main && /^xl\/|workbook/.test(main)) throw refusal('This is a workbook: use EditCells.');
  if (!archive || !main) {
    // It names the cause if the file is damaged or has a password.
    await readOffice(bytes, '');
    throw refusal(
      'Of Office files, EditFile changes only DOCX and PPTX. Ask for a copy saved as one.',
    );
  }
  return new Parts(archive, main);
}

function refusal(message: string): HoldallError {
  return new HoldallError('bad-request', message);
}
