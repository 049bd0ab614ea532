import type { Decision, Question } from '#protocol/approvals';
import { HoldallError } from '#protocol/errors';
import { formatName } from '#protocol/format';
import type { ProjectRule, ToolName, ToolSettings } from '#protocol/tools';
import type { Host } from '../sandbox/host';
import { parseHostRule } from '../sandbox/host-rules';
import { parseReadableFolder } from '../sandbox/readable-folders';
import type { Setting, Settings } from '../storage/settings';
import type { Approvals } from './approvals';
import type { ToolCaller } from './tool';

const DEFAULTS: ToolSettings = {
  approvalMode: 'standard',
  allowedHosts: [],
  readableFolders: [],
  allowedCommands: [],
};
const ALL_DECISIONS: Decision[] = ['once', 'always', 'deny'];
const ASKED_ABOUT: Record<string, string> = { write: 'write', 'outside-tool': 'call' };
/** A write is shown in part. A command never is: what is cut off could be the harm. */
const PREVIEW_CHARS = 4000;
const UNSANDBOXED_QUESTION =
  'Run this without a sandbox? It can do all that you can do on the server.';
const ALWAYS_WARNING = ' "Always" also trusts any file it runs, which the agent can rewrite.';

interface OutsideCall {
  server: string;
  /** The server's command or address. */
  target: string;
  tool: string;
  input: object;
  isAlways: boolean;
}

/** Decides what needs the user's consent, asks for it, and remembers what they always allow. */
export class ApprovalPolicy {
  readonly #stored: Setting<ToolSettings>;

  constructor(
    private readonly store: Settings,
    private readonly approvals: Approvals,
    private readonly host: Host,
    private readonly projectId?: string,
  ) {
    this.#stored = store.define('tools', DEFAULTS);
  }

  /** What is allowed elsewhere for good could carry data over a project's wall (S5). Hosts apart, it asks anew. */
  ofProject(id: string): ApprovalPolicy {
    return new ApprovalPolicy(this.store, this.approvals, this.host, id);
  }

  settings(): ToolSettings {
    const all = { ...DEFAULTS, ...this.#stored.get() };
    if (!this.projectId) return all;
    const allowedHosts = [...all.allowedHosts, ...this.#allowedInProject('host')];
    return { ...all, allowedHosts, readableFolders: [], allowedCommands: [] };
  }

  forgetProject(id: string): void {
    const { projectRules } = this.settings();
    this.update({ projectRules: projectRules?.filter(({ projectId }) => projectId !== id) });
  }

  update(changes: Partial<ToolSettings>): ToolSettings {
    const { approvalMode, allowedHosts, readableFolders, allowedCommands, projectRules } = {
      ...this.settings(),
      ...changes,
    };
    const hosts = allowedHosts.map((host) => host.trim().toLowerCase());
    // A rule that an earlier release took must not block every later change.
    const known = this.settings().allowedHosts;
    const invalid = hosts.find((host) => !known.includes(host) && !parseHostRule(host));
    if (invalid !== undefined) {
      const examples = 'example.org, *.github.com or 192.168.1.5:8080, with a port up to 65535';
      throw new HoldallError('bad-request', `"${invalid}" is not a host such as ${examples}`);
    }
    // Nor must a folder that has gone since.
    const folders = readableFolders.map((path) =>
      this.settings().readableFolders.includes(path) ? path : parseReadableFolder(this.host, path),
    );
    this.#stored.set({
      approvalMode,
      allowedHosts: [...new Set(hosts)],
      readableFolders: [...new Set(folders)],
      allowedCommands: [...new Set(allowedCommands)],
      projectRules,
    });
    return this.settings();
  }

  /** Throws if the user says no. */
  async permitWrite(tool: ToolName, path: string, change: string, call: ToolCaller): Promise<void> {
    if (this.settings().approvalMode !== 'strict') return;
    const isLong = change.length > PREVIEW_CHARS;
    const detail = isLong ? `${change.slice(0, PREVIEW_CHARS)}\n…` : change;
    const title = `Write to ${path}?`;
    await this.permit({ kind: 'write', title, detail, decisions: ['once', 'deny'] }, tool, call);
  }

  /** Throws if the user says no. "Always" covers that exact text and nothing else. */
  async permitCommand(
    tool: ToolName,
    { text, isSandboxed, runsScript }: { text: string; isSandboxed: boolean; runsScript?: boolean },
    call: ToolCaller,
  ): Promise<void> {
    const { approvalMode, allowedCommands } = this.settings();
    const isStrict = approvalMode === 'strict';
    if (!isStrict && isSandboxed) return;
    // The agent can rewrite a script unasked, so its name says nothing of what will run (S3).
    const offersAlways = !isStrict && !runsScript && !this.projectId;
    if (offersAlways && allowedCommands.includes(text)) return;
    const question: Question = {
      kind: isSandboxed ? 'command' : 'unsandboxed-command',
      title: isSandboxed
        ? 'Run this in the sandbox?'
        : UNSANDBOXED_QUESTION + (offersAlways ? ALWAYS_WARNING : ''),
      detail: text,
      decisions: offersAlways ? ALL_DECISIONS : ['once', 'deny'],
    };
    if ((await this.permit(question, tool, call)) === 'always') {
      this.update({ allowedCommands: [...this.settings().allowedCommands, text] });
    }
  }

  /** Asks in any mode, and throws if the user says no. */
  async permit(question: Question, tool: string, call: ToolCaller): Promise<Decision> {
    const decision = await this.approvals.ask(question, tool, call);
    if (decision !== 'deny') return decision;
    throw denied(ASKED_ABOUT[question.kind] ?? 'command', call);
  }

  /** For a tool of an MCP server. Throws if the user says no, and says if they said "always". */
  async permitOutsideTool(
    name: string,
    { server, target, tool, input, isAlways }: OutsideCall,
    call: ToolCaller,
  ): Promise<Decision> {
    const isStrict = this.settings().approvalMode === 'strict';
    const rule = `${tool} of ${server} (${target})`;
    const isAllowed = this.projectId ? this.#allowedInProject('tool').includes(rule) : isAlways;
    if (isAllowed && !isStrict) return 'once';
    const question: Question = {
      kind: 'outside-tool',
      title: `Use ${formatName(tool)} of ${server}? It acts outside the sandbox and cannot be undone.`,
      detail: JSON.stringify(input, null, 2),
      decisions: isStrict ? ['once', 'deny'] : ALL_DECISIONS,
    };
    const decision = await this.permit(question, name, call);
    return decision === 'always' && this.#allowInProject('tool', rule) ? 'once' : decision;
  }

  /** Throws if the user says no. */
  async permitFetch(host: string, url: string, call: ToolCaller): Promise<void> {
    const decision = await this.askForHost('FetchUrl', host, url, call);
    if (decision === 'deny') throw denied(`request to ${host}`, call);
  }

  async askForHost(
    tool: ToolName,
    host: string,
    command: string,
    call: ToolCaller,
  ): Promise<Decision> {
    if (this.settings().allowedHosts.includes(host)) return 'always';
    const title = call.isDirect
      ? `Let this command reach ${host}? It will run again from its start.`
      : `Let the agent reach ${host}?`;
    const decision = await this.approvals.ask(
      { kind: 'host', title, detail: command, decisions: ALL_DECISIONS },
      tool,
      call,
    );
    if (decision === 'always' && !this.#allowInProject('host', host)) {
      this.update({ allowedHosts: [...this.settings().allowedHosts, host] });
    }
    return decision;
  }

  #allowedInProject(kind: ProjectRule['kind']): string[] {
    const rules = this.#stored.get().projectRules ?? [];
    return rules.flatMap((rule) =>
      rule.projectId === this.projectId && rule.kind === kind ? rule.name : [],
    );
  }

  /** False outside a project. */
  #allowInProject(kind: ProjectRule['kind'], name: string): boolean {
    const { projectId } = this;
    const all = this.#stored.get();
    if (!projectId) return false;
    this.#stored.set({
      ...all,
      projectRules: [...(all.projectRules ?? []), { projectId, kind, name }],
    });
    return true;
  }
}

function denied(what: string, { isDirect }: ToolCaller): HoldallError {
  if (isDirect) return new HoldallError('forbidden', 'Not run.');
  return new HoldallError(
    'forbidden',
    `The user denied this ${what}, so nothing was done. Do not try another way to do the same.`,
  );
}
