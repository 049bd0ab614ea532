import { explain } from '../../../server/storage/disk';
import type { Tab } from '../world/tab';
import type { World } from '../world/world';
import { ChatRules } from './chat-rules';
import { EditRules } from './edit-rules';
import { FileRules } from './file-rules';
import { SocketWatch } from './socket-watch';
import { UploadRules } from './upload-rules';

/** Knows what the users did and what they were told, and holds the product to its guarantees. */
export class Referee {
  readonly files: FileRules;
  readonly uploads: UploadRules;
  readonly chat: ChatRules;
  readonly edits: EditRules;
  readonly story: string[] = [];
  /** How often each thing happened, as proof that a run did work. */
  readonly tally: Record<string, number> = {};
  #violation?: string;

  constructor(readonly world: World) {
    this.files = new FileRules(this);
    this.uploads = new UploadRules(this);
    this.chat = new ChatRules(this);
    this.edits = new EditRules(this);
  }

  tell(event: string) {
    const { scheduler } = this.world;
    this.story.push(`${scheduler.now() % 1e5} ms, step ${scheduler.steps}: ${event}`);
  }

  count(what: string) {
    this.tally[what] = (this.tally[what] ?? 0) + 1;
  }

  /** Never throws, as the product might catch it. The step's end does. */
  require(holds: unknown, violation: string) {
    if (!holds) this.#violation ??= violation;
  }

  checkStep() {
    this.files.check();
    if (this.#violation) throw new Error(this.#violation);
  }

  /** The server may log the faults that it is dealt, but no failure of its own. */
  noteServerFailure(what: string, error: unknown) {
    const { code, message } = explain(error);
    this.tell(`server logs "${what}": ${message}`);
    this.require(code !== 'internal', `${what}: ${(error as Error)?.stack ?? message}`);
  }

  watchSocket(name: string) {
    return new SocketWatch(this, name);
  }

  watchTab(tab: Tab) {
    const look = () => {
      this.uploads.seeLedger(tab);
      this.chat.seeLedger(tab);
    };
    tab.engine!.deps.ledger.changed.on(look);
    look();
  }
}
