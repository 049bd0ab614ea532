import { handlingOf } from '#protocol/errors';
import { isChatOperation, type Operation, type Outcome } from '#protocol/operations';
import type { ByteString } from '../world/inodes';
import type { Referee } from './referee';

/** Where each device makes files that nobody else touches, so that their fate is certain. */
export const PRIVATE = 'private';

/** File operations (C5). The text of an edit is never the same twice. */
export class EditRules {
  /** Texts that a device has stored for sending. */
  readonly accepted = new Set<ByteString>();
  /** What the private folder must come to hold, by path. */
  readonly expected = new Map<string, ByteString>();
  readonly #applied = new Set<ByteString>();

  constructor(private readonly referee: Referee) {}

  seeApplied(operation: Operation, outcome: Outcome) {
    if (isChatOperation(operation)) return;
    const { referee } = this;
    referee.count(`applied ${operation.type}`);
    if (operation.type !== 'write-file' || this.#applied.has(operation.text)) return;
    this.#applied.add(operation.text);
    if (outcome.followed) referee.count('edits followed');
    else if (outcome.path !== operation.path) referee.count('edits kept beside');
    referee.files.promise(operation.text, outcome.path!, { isNewCopy: true });
  }

  /** Only a move or a delete may be refused, and only because its file has changed or gone. */
  seeError(operation: Operation, code: string) {
    if (handlingOf(code) === 'retry') return;
    const mayConflict = operation.type === 'move' || operation.type === 'delete';
    const isConflict = mayConflict && ['version-changed', 'not-found'].includes(code);
    this.referee.require(isConflict, `C5 ${JSON.stringify(operation)} was refused: ${code}`);
  }

  checkEnd() {
    const { referee } = this;
    for (const text of this.accepted) {
      referee.require(this.#applied.has(text), `C5 the edit "${text}" is lost`);
    }
    const files = new Map(referee.files.visible);
    for (const [path, text] of this.expected) {
      const folder = path.slice(0, path.lastIndexOf('/') + 1);
      const found = [...files.keys()].filter((other) => other.startsWith(folder));
      const isRight = found.length === 1 && files.get(path)?.content === text;
      referee.require(isRight, `C5 the operations on ${path} left [${found}]`);
    }
  }
}
