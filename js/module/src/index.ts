import type { Injector, ModuleDeclaration } from 'didi';
import { AgenticPalette } from './AgenticPalette.js';
import { AgenticProperties } from './AgenticProperties.js';
import { Assist } from './Assist.js';
import { Drilldown } from './Drilldown.js';
import { Markers } from './Markers.js';
import { Mirror } from './Mirror.js';
import { agenticModdle } from './moddle.js';
import { Navigation } from './Navigation.js';
import type { Moddle } from './objects.js';
import { ProblemOverlays } from './ProblemOverlays.js';
import { RunMarks } from './RunMarks.js';
import { RunPanel } from './RunPanel.js';
import { Runs } from './Runs.js';
import { VendorCopy } from './VendorCopy.js';
import { Versions } from './Versions.js';

export type { Assist, AssistConfig, CheckedEvent, EditedEvent } from './Assist.js';
export type { RunEvent, Runs } from './Runs.js';
export { agenticModdle };

/** The service `assist`: checked edits on the live canvas, and the file's own bytes. It adds nothing to the page. */
export const editsModule: ModuleDeclaration = {
  __init__: ['assist', 'assistDrilldown', 'assistVendorCopy'],
  assist: ['type', Assist],
  assistDrilldown: ['type', Drilldown],
  assistMirror: ['type', Mirror],
  assistNavigation: ['type', Navigation],
  assistVendorCopy: ['type', VendorCopy],
  assistVersions: ['type', Versions],
};

/** A badge on each element that has problems. */
export const problemsModule: ModuleDeclaration = {
  __depends__: [editsModule],
  __init__: ['assistProblems'],
  assistProblems: ['type', ProblemOverlays],
};

/** What extensions draw on elements: the agentic notation, and the badges of custom extensions. */
export const markersModule: ModuleDeclaration = {
  __depends__: [editsModule],
  __init__: ['assistMarkers'],
  assistMarkers: ['type', Markers],
};

/**
 * The service `assistRuns`: stepping by hand, playing a problem's run, and painting an event log, which can also be dropped
 * on the canvas. It is not part of the default module.
 */
export const runsModule: ModuleDeclaration = {
  __depends__: [editsModule],
  __init__: ['assistRunMarks', 'assistRunPanel'],
  assistRunMarks: ['type', RunMarks],
  assistRunPanel: ['type', RunPanel],
  assistRuns: ['type', Runs],
};

function startAgentic(injector: Injector, moddle: Moddle): void {
  if (moddle.getPackage(agenticModdle.uri)) ['agenticPalette', 'agenticProperties'].forEach((it) => injector.get(it));
}
startAgentic.$inject = ['injector', 'moddle'];

/** The human-agentic elements: notation, palette entries and properties. The last two need `agenticModdle`. */
export const agenticModule: ModuleDeclaration = {
  __depends__: [markersModule],
  __init__: [startAgentic],
  agenticPalette: ['type', AgenticPalette],
  agenticProperties: ['type', AgenticProperties],
};

/** The edits, the problems and the agentic elements, for `additionalModules`. Await `init()` first. */
const assistModule: ModuleDeclaration = { __depends__: [problemsModule, agenticModule] };

export default assistModule;
