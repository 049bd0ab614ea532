import type { Approval, Decision, Question } from '#protocol/approvals';
import { Emitter } from '#protocol/emitter';
import { HoldallError } from '#protocol/errors';
import { newId } from '#protocol/schema';
import type { ToolCaller } from './tool';

interface Waiting {
  approval: Approval;
  settle: (decision: Decision) => void;
}

/** The open questions. They belong to the server, so any device can answer, at any time. */
export class Approvals {
  readonly changed = new Emitter();
  readonly #waiting = new Map<string, Waiting>();

  pending(): Approval[] {
    return [...this.#waiting.values()].map(({ approval }) => approval);
  }

  /** Waits as long as it takes. Stopping the call withdraws the question and rejects. */
  ask(question: Question, tool: string, call: ToolCaller): Promise<Decision> {
    const { signal, callId, conversationId } = call;
    const approval = {
      ...question,
      id: newId(),
      tool,
      callId,
      conversationId,
      askedAt: Date.now(),
    };
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const close = (): void => {
        signal.removeEventListener('abort', withdraw);
        this.#waiting.delete(approval.id);
        this.changed.emit();
      };
      const withdraw = (): void => {
        close();
        call.onUnapproved?.('stopped');
        reject(new HoldallError('cancelled', 'Stopped while waiting for approval'));
      };
      const settle = (decision: Decision): void => {
        close();
        if (decision === 'deny') call.onUnapproved?.('denied');
        resolve(decision);
      };
      signal.addEventListener('abort', withdraw);
      this.#waiting.set(approval.id, { approval, settle });
      this.changed.emit();
    });
  }

  answer(id: string, decision: Decision): void {
    const waiting = this.#waiting.get(id);
    if (!waiting) throw new HoldallError('not-found', 'That question is no longer open');
    if (!waiting.approval.decisions.includes(decision)) {
      throw new HoldallError('bad-request', `"${decision}" is not an answer to that question`);
    }
    waiting.settle(decision);
  }
}
