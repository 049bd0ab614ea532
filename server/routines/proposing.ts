import * as z from 'zod';
import { commandOf } from '#protocol/chat-events';
import { HoldallError } from '#protocol/errors';
import { joinPath } from '#protocol/paths';
import { formatTime } from '#protocol/format';
import { RoutineInput, type Routine, type RoutineFields } from '#protocol/routines';
import { newId, parse } from '#protocol/schema';
import { shownChange } from '../tools/proposals/content';
import type { Proposals } from '../tools/proposals/proposals';
import { answer, defineTool, waitsOnCard, type Tool } from '../tools/tool';
import { parsePath } from '../workspace/path';
import type { RoutineDeps } from './deps';
import type { Routines } from './routines';
import { checkWhen, inWords, nextTimes } from './when';

/** The agent's way to a routine, which is only an offer until the owner accepts its card (S7). */
export function proposeRoutineTool(
  routines: Routines,
  proposals: Proposals,
  deps: RoutineDeps,
): Tool {
  function timesOf({ when }: RoutineFields): string {
    if ('folder' in when) return 'Files that are there already are left alone.';
    const times = nextTimes(when, deps.clock.now(), 3).map((at) => formatTime(at, when.timeZone));
    return `Next, in ${when.timeZone} time: ${times.join('; ')}.`;
  }
  const namesakeOf = ({ name, projectId }: RoutineFields): Routine | undefined =>
    routines.list().find((each) => each.name === name && each.projectId === projectId);

  const offer = proposals.addKind<RoutineFields>({
    name: 'routine',
    describe(routine) {
      const { name, when, prompt, projectId } = routine;
      const project = deps.projects.list().find(({ id }) => id === projectId);
      const where = project ? ` in ${project.name}` : '';
      return {
        subject: `the routine “${name}”${where}`,
        title: `${namesakeOf(routine) ? 'Replace' : 'Start'} the routine “${name}”${where}?`,
        effect: `${inWords(when)}, the agent will do the job below, with nobody watching.`,
        hunks: shownChange({ text: '' }, { text: prompt }),
        notes: [timesOf(routine)],
      };
    },
    accept(routine) {
      const { id, monthlyLimit } = namesakeOf(routine) ?? routine;
      return routines.put(id, { ...routine, monthlyLimit });
    },
  });

  return defineTool({
    name: 'ProposeRoutine',
    description: 'Runs prompt at each cron time, or on each new file in folder.',
    schema: z.object({
      name: z.string(),
      prompt: z.string(),
      cron: z.string().optional(),
      folder: z.string().optional(),
    }),
    readOnly: true,
    async run({ name, prompt, cron, folder }, { conversationId, projectId }) {
      if (commandOf(prompt)) throw new HoldallError('bad-request', 'Give the prompt in words');
      const home = await deps.projects.folderOf(projectId);
      const inner = parsePath(folder ?? '', joinPath(deps.workspace.root.location, home));
      const when = {
        ...(cron && { cron, timeZone: routines.timeZone }),
        ...(folder && { folder: joinPath(home, inner) }),
      };
      const input = parse(RoutineInput, { name, prompt, projectId, when });
      const checked = await checkWhen(input, deps);
      const routine = { ...input, id: newId(), projectId, paused: false, when: checked };
      offer(routine, conversationId);
      const told = inWords(folder ? { folder: inner || '.' } : checked);
      return answer(`${told}. ${timesOf(routine)}`, waitsOnCard());
    },
  });
}
