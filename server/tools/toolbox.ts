import type { Logger } from 'pino';
import { HoldallError } from '#protocol/errors';
import type { ToolResult } from '#protocol/tool-result';
import type { Check, ToolStatus } from '#protocol/tools';
import type { Projects } from '../projects/projects';
import { surveyHost, type HostOptions } from '../sandbox/host';
import { Toolkit } from '../sandbox/python/toolkit';
import { probeRuntime, type Runtime } from '../sandbox/status';
import { Supervisors } from '../sandbox/supervisors';
import type { CoreDeps } from '../storage/core-deps';
import { explain } from '../storage/disk';
import { checked, type AfterStepDeps, type Step } from './after-step';
import { ApprovalPolicy } from './approval-policy';
import { Approvals } from './approvals';
import { CHAT_TOOLS } from './built-in/chat-tools';
import { commandTools } from './built-in/command-tools';
import { editFileTool } from './built-in/edit-file';
import { fetchUrlTool } from './built-in/fetch-url';
import { listFilesTool } from './built-in/list-files';
import { editCellsTool, savePdfTool } from './built-in/office-tools';
import { readFileTool } from './built-in/read-file';
import { readSkillTool } from './built-in/read-skill';
import { searchFilesTool } from './built-in/search-files';
import { writeFileTool } from './built-in/write-file';
import type { ToolDeps } from './deps';
import { describeEnvironment } from './environment-notes';
import { Findings } from './findings';
import { McpServers } from './mcp/mcp-servers';
import { ProjectTools } from './project-tools';
import { Proposals } from './proposals/proposals';
import { OwnSkills } from './skills/own-skills';
import { Skills } from './skills/skills';
import { STOPPED, waitsOnCard, type Tool, type ToolCaller } from './tool';

const TOOLS = [
  readFileTool,
  writeFileTool,
  editFileTool,
  savePdfTool,
  editCellsTool,
  listFilesTool,
  searchFilesTool,
  commandTools,
  readSkillTool,
  fetchUrlTool,
];
const toolsFor = (deps: ToolDeps): Tool[] => TOOLS.flatMap((make) => make(deps));

/** Quick: the sandbox and Python are probed when they are first asked about. */
export async function openToolbox(
  core: CoreDeps,
  { projects, documents, checkpoints }: { projects: Projects } & Omit<AfterStepDeps, 'findings'>,
  options: HostOptions,
): Promise<Toolbox> {
  const { layout, disk, settings, notices, log } = core;
  const skills = new Skills(layout);
  await skills.install().catch((err: unknown) => log.warn({ err }, 'Skills were not installed'));
  const host = await surveyHost(layout, options);
  const approvals = new Approvals();
  approvals.changed.on(() => notices.emit({ topic: 'approvals' }));
  const proposals = new Proposals(core);
  proposals.changed.on(() => notices.emit({ topic: 'approvals' }));
  const policy = new ApprovalPolicy(settings, approvals, host);

  const closing = new AbortController();
  const supervisors = new Supervisors(host);
  const toolkit = new Toolkit({ host, disk, supervisors, signal: closing.signal });
  toolkit.changed.on(() => notices.emit({ topic: 'settings' }));
  let probed: Promise<Runtime> | undefined;
  const runtime = (): Promise<Runtime> =>
    (probed ??= probeRuntime(host, options, supervisors, closing.signal));
  const deps = {
    workspace: await projects.viewOf(undefined),
    host,
    disk,
    supervisors,
    toolkit,
    skills,
    ownSkills: new OwnSkills(core, skills, proposals),
    policy,
    runtime,
    findInFiles: () => Promise.resolve(undefined),
    approvals,
    documents,
    checkpoints,
    findings: new Findings(core.database),
  };
  const inProjects = new ProjectTools(projects, deps, toolsFor, log);
  const mcpServers = new McpServers(core, host, options.environment, inProjects);
  return new Toolbox(deps, inProjects, mcpServers, proposals, closing, log);
}

/** The one registry of tools, behind both the chat and MCP. */
export class Toolbox {
  /** Holdall's own, which `/mcp` offers too. */
  tools: readonly Tool[];
  readonly approvals: Approvals;
  readonly findings: Findings;
  readonly skills: Skills;
  readonly ownSkills: OwnSkills;
  readonly policy: ApprovalPolicy;
  readonly #working = new Set<Promise<unknown>>();

  constructor(
    private readonly deps: ToolDeps & AfterStepDeps,
    private readonly inProjects: ProjectTools,
    readonly mcpServers: McpServers,
    readonly proposals: Proposals,
    private readonly closing: AbortController,
    private readonly log: Logger,
  ) {
    this.tools = toolsFor(deps);
    this.approvals = deps.approvals;
    this.findings = deps.findings;
    this.skills = deps.skills;
    this.ownSkills = deps.ownSkills;
    this.policy = deps.policy;
  }

  /** For a tool that rests on a part which opens after the toolbox. It must mind `projectId` itself. */
  add(tool: Tool): void {
    this.tools = [...this.tools, tool];
  }

  useIndex(index: Pick<ToolDeps, 'findInFiles'>): void {
    this.deps.findInFiles = index.findInFiles.bind(index);
  }

  useRemarks(remarkOn: AfterStepDeps['remarkOn']): void {
    this.deps.remarkOn = remarkOn;
  }

  forChats(): readonly Tool[] {
    return [...this.tools, ...CHAT_TOOLS, ...this.mcpServers.tools()];
  }

  /** Never throws: every failure is a result that the model can read. */
  async call(name: string, input: unknown, call: ToolCaller): Promise<ToolResult> {
    const signal = AbortSignal.any([call.signal, this.closing.signal]);
    try {
      signal.throwIfAborted();
      const offered = named(name, call.conversationId ? this.forChats() : this.tools);
      const { deps, tools } = await this.inProjects.of(call.projectId);
      const tool = tools.find((own) => own.name === name) ?? offered;
      const run = (): Promise<ToolResult> => tool.run(input, { ...call, signal });
      const step = { ...call, signal, tool: name, view: deps.workspace };
      const change = (): Promise<ToolResult> => checked(this.deps, step, run);
      const result = await this.#track(
        tool.readOnly ? run() : this.#guarded(change, step, this.tools.includes(offered)),
      );
      // A lone surrogate, as a cut can leave, makes some providers refuse the whole conversation.
      return { ...result, text: result.text.replace(/\p{Cs}/gu, '\ufffd') };
    } catch (thrown) {
      if (signal.aborted) return { text: STOPPED, isError: true };
      const error = explain(thrown);
      if (error.code === 'internal') this.log.error({ err: thrown }, `${name} failed`);
      return { text: error.message, isError: true };
    }
  }

  async describeEnvironment(projectId?: string): Promise<string> {
    return this.#track(describeEnvironment((await this.inProjects.of(projectId)).deps));
  }

  async status(): Promise<ToolStatus> {
    const { status, python } = await this.#track(this.deps.runtime());
    return { ...status, toolkit: python && (await this.deps.toolkit.status(python)) };
  }

  /** Resolves once it has begun. `status` tells how it goes. */
  async installToolkit(): Promise<void> {
    const { status, python } = await this.#track(this.deps.runtime());
    if (!python) {
      throw new HoldallError('conflict', `Python is not available: ${status.python.detail}`);
    }
    void this.deps.toolkit.install(python);
  }

  /** Probes the sandbox and Python now, and says in the log what works and how to fix the rest. */
  async announce(): Promise<void> {
    void this.mcpServers.prepare();
    const { sandbox, python } = await this.status();
    if (this.closing.signal.aborted) return;
    if (sandbox.works) this.log.info(`Commands run in a sandbox (${sandbox.detail})`);
    else this.log.warn(`Every command will ask first. ${complaintOf(sandbox)}`);
    if (process.getuid?.() === 0) {
      this.log.warn('Running as root lets commands read system secrets: use an ordinary user');
    }
    if (python.works) this.log.info(`The agent uses Python ${python.detail}`);
    else this.log.warn(`The agent has no Python: ${complaintOf(python)}`);
  }

  /** Stops every call, and resolves when no process of theirs is left. */
  async close(): Promise<void> {
    this.closing.abort();
    await Promise.allSettled([
      ...this.#working,
      this.deps.toolkit.settled(),
      this.inProjects.settled,
    ]);
    await Promise.all([this.deps.supervisors.close(), this.mcpServers.close()]);
  }

  async #guarded(
    change: () => Promise<ToolResult>,
    { conversationId, projectId, view }: Step,
    isOwn: boolean,
  ): Promise<ToolResult> {
    // An MCP server's tool, and a command without a sandbox, can reach any project.
    const isWalled = projectId && isOwn && (await this.deps.runtime()).status.sandbox.works;
    const cause = { conversationId, projectId: isWalled ? projectId : undefined };
    const { result, proposed } = await this.proposals.guard(change, cause);
    const notes = proposed
      .flatMap(({ subject }) => view.inner(subject))
      .map((subject) => waitsOnCard(`The change to ${subject}`));
    return { ...result, text: [result.text, ...notes].join('\n') };
  }

  #track<T>(work: Promise<T>): Promise<T> {
    this.#working.add(work);
    return work.finally(() => this.#working.delete(work));
  }
}

function complaintOf({ detail, fix }: Check & { works: false }): string {
  return fix ? `${detail}. To fix it, run this and restart: ${fix}` : detail;
}

function named(name: string, tools: readonly Tool[]): Tool {
  const tool = tools.find((candidate) => candidate.name === name);
  if (tool) return tool;
  const names = tools.map((known) => known.name).join(', ');
  throw new HoldallError('not-found', `There is no tool named "${name}". Tools: ${names}`);
}
