import { LRUCache } from 'lru-cache';
import type { Decision } from '#protocol/approvals';
import { HoldallError } from '#protocol/errors';
import { formatBytes } from '#protocol/format';
import type { ToolResult } from '#protocol/tool-result';
import type { ToolName } from '#protocol/tools';
import { execute, type Execution } from '../sandbox/execute';
import { isWritable } from '../sandbox/host';
import { parseHostRule } from '../sandbox/host-rules';
import type { CommandLimits, Report } from '../sandbox/job';
import type { Launch } from '../sandbox/launch';
import { CapturedOutput, LiveOutput } from '../sandbox/output';
import type { WorkspacePath } from '../workspace/path';
import type { ToolDeps } from './deps';
import { STOPPED, type ToolCaller } from './tool';

export interface Command extends Pick<Launch, 'command' | 'files'> {
  tool: ToolName;
  timeoutSeconds: number;
  /** What the user is asked about: the command, or the code that it stands for. */
  shownAs: string;
  /** What runs is in a file, which the user is not shown. */
  runsScript?: boolean;
  workingDirectory: WorkspacePath;
}

type Prepared = Command & Pick<Launch, 'python'> & { isSandboxed: boolean };

interface Finished extends Execution {
  report: Exclude<Report, { ending: 'not-started' }>;
  output: string;
}

interface HostAnswer {
  host: string;
  /** Absent if the call was stopped first. */
  decision?: Decision;
}

/** An MCP client has no run whose end could end a grant. */
const MCP_GRANT_MS = 10 * 60_000;
const TOOLKIT_ADVICE =
  'The next run that needs it tries again, as does Settings > Agent. The standard library works.';

const CUT_SHORT = 'Cut short: the server was stopped or restarted while this command ran.';

/** The one way from a tool to a running program: consent first, then the sandbox. */
export class Commands {
  /** Hosts allowed "once". Each waits for the command that the user saw, in the run that asked. */
  readonly #grants = new LRUCache<string, string[]>({ max: 100 });

  constructor(private readonly deps: ToolDeps) {}

  async run(command: Command, call: ToolCaller): Promise<ToolResult> {
    const { policy } = this.deps;
    const { status, python } = await this.deps.runtime();
    const isSandboxed = status.sandbox.works;
    const { tool, runsScript } = command;
    await policy.permitCommand(tool, { text: describe(command), isSandboxed, runsScript }, call);

    const prepared = { ...command, python, isSandboxed };
    if (call.isDirect) return this.#runForUser(prepared, call);

    const key = JSON.stringify([call.conversationId && call.runId, tool, describe(command)]);
    const granted = this.#grants.get(key) ?? [];
    this.#grants.delete(key);
    const finished = await this.#runWith(granted, prepared, call);
    const answers = await this.#askAbout(finished.report.refusedHosts, command, call);
    // One job may need several hosts, and meets each only after the last was allowed.
    if (answers.some(isAllowed)) {
      const ttl = call.conversationId ? 0 : MCP_GRANT_MS;
      this.#grants.set(key, [...granted, ...onceIn(answers)], { ttl });
    }
    return this.#resultOf(finished, answers.map(noteForModel), command, call);
  }

  /** No model is there to run it again, and what is allowed once ends with this command. */
  async #runForUser(command: Prepared, call: ToolCaller): Promise<ToolResult> {
    const answers: HostAnswer[] = [];
    for (;;) {
      const finished = await this.#runWith(onceIn(answers), command, call);
      const isNew = (host: string): boolean => !answers.some((answer) => answer.host === host);
      const fresh = await this.#askAbout(finished.report.refusedHosts.filter(isNew), command, call);
      answers.push(...fresh);
      if (fresh.some(isAllowed) && !call.signal.aborted) continue;
      const refused = finished.report.refusedHosts.map((host) => `[The sandbox refused ${host}.]`);
      return this.#resultOf(finished, refused, command, call);
    }
  }

  async #runWith(granted: string[], command: Prepared, call: ToolCaller): Promise<Finished> {
    const { host, workspace, skills, policy } = this.deps;
    const { allowedHosts, readableFolders: readable } = policy.settings();
    const sandbox = command.isSandboxed && { hosts: [...allowedHosts, ...granted], readable };
    const request = { ...command, sandbox };
    const { runId, signal, onStart, onOutput } = call;
    // A skill may be a link to a folder that is hidden otherwise. The agent must not choose which.
    const linked = await skills.linkedFolders();
    const safe = linked.filter((folder) => !isWritable(folder, host.whole ?? host));
    const live = new LiveOutput(onOutput);
    const captured = new CapturedOutput(host.outputs);
    const take = (bytes: Buffer): Promise<void> => {
      live.add(bytes);
      return captured.add(bytes);
    };
    const deps = { ...this.deps, host: { ...host, skills: [...host.skills, ...safe] } };
    const onProgress = (line: string): void => live.add(Buffer.from(`[${line}]\n`));
    let processId: number | undefined;
    const onProcess = (id?: number): void => void (processId = id);
    const execution = await workspace
      .whileCommandRuns(
        { kind: 'run', runId },
        () => {
          onStart?.();
          return execute(deps, request, { signal, onOutput: take, onProgress, onProcess });
        },
        {
          signal,
          text: command.shownAs,
          folder: sandbox ? workspace.folder : undefined,
          sandboxProcess: () => (sandbox ? processId : undefined),
          permit: (question) => policy.permit(question, command.tool, call),
        },
      )
      .finally(() => {
        live.flush();
        return captured.close();
      });
    const { report } = execution;
    if (report.ending !== 'not-started') return { ...execution, report, output: captured.text() };
    throw new HoldallError('internal', `The command could not be run: ${report.reason}`);
  }

  #resultOf(finished: Finished, notes: string[], command: Command, call: ToolCaller): ToolResult {
    const { report, output, toolkitFailure } = finished;
    if (report.refusedHosts.length > 0) call.onUnapproved?.('blocked');
    const limits = { ...this.deps.host.limits, timeoutSeconds: command.timeoutSeconds };
    const lines = [
      output.trimEnd(),
      toolkitFailure &&
        `[The Python toolkit did not install. ${toolkitFailure}. ${TOOLKIT_ADVICE}]`,
      ...notes,
      endingOf(finished, limits, call.signal),
    ];
    return {
      text: lines.filter(Boolean).join('\n'),
      isError: report.ending !== 'exited' || report.exitCode !== 0,
    };
  }

  /** The sandbox has refused these already, as no client would wait hours for its connection. */
  async #askAbout(
    refusedHosts: string[],
    command: Command,
    call: ToolCaller,
  ): Promise<HostAnswer[]> {
    if (call.signal.aborted) return [];
    const answers: HostAnswer[] = [];
    for (const host of refusedHosts.filter(parseHostRule)) {
      const decision = await this.deps.policy
        .askForHost(command.tool, host, command.shownAs, { ...call, onUnapproved: undefined })
        .catch((error: unknown) => {
          if (!call.signal.aborted) throw error;
          return undefined;
        });
      answers.push({ host, decision });
      // The command has run, and the model must hear of it or would run it twice.
      if (!decision) break;
    }
    return answers;
  }
}

function isAllowed({ decision }: HostAnswer): boolean {
  return decision === 'once' || decision === 'always';
}

function onceIn(answers: HostAnswer[]): string[] {
  return answers.filter(({ decision }) => decision === 'once').map(({ host }) => host);
}

function noteForModel({ host, decision }: HostAnswer): string {
  if (!decision) return `[The sandbox refused ${host}. The user has not answered.]`;
  if (decision === 'deny')
    return `[The sandbox refused ${host}, and the user denied it. Do without it.]`;
  const scope = decision === 'once' ? 'for this exact command, once' : 'from now on';
  return `[The sandbox refused ${host}. The user has allowed it ${scope}: run it again.]`;
}

function describe({ shownAs, workingDirectory }: Command): string {
  return workingDirectory ? `# in ${JSON.stringify(workingDirectory)}\n${shownAs}` : shownAs;
}

/** The last line of a command's result. It names any limit that was hit, and a way to stay in it. */
function endingOf(
  { report, passed }: Finished,
  limits: CommandLimits & { timeoutSeconds: number },
  signal: AbortSignal,
): string {
  if (report.ending === 'exited') return `Exit code: ${report.exitCode}`;
  if (report.ending === 'memory') {
    const limit = `${formatBytes(limits.memoryBytes)} (HOLDALL_COMMAND_MEMORY_MB)`;
    return `Ended at the memory limit of ${limit}. Work on a part of the data at a time.`;
  }
  if (report.ending === 'processes') {
    const limit = `${limits.processes} processes (HOLDALL_COMMAND_PROCESSES)`;
    return `Ended at the limit of ${limit}. Run fewer at once.`;
  }
  if (passed === 'time') return `Timed out: ended at its time limit of ${limits.timeoutSeconds} s.`;
  if (passed === 'disk') {
    return "Ended at the disk limit: the server's disk is almost full. Remove what is not needed.";
  }
  const { outcome } = (signal.reason ?? {}) as { outcome?: string };
  return outcome === 'interrupted' ? CUT_SHORT : STOPPED;
}
