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
import { VendorCopy } from './VendorCopy.js';
import { Versions } from './Versions.js';

export type { Assist, AssistConfig, CheckedEvent, EditedEvent } from './Assist.js';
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

/** All of the modules, for `additionalModules`. Await `init()` first. */
const assistModule: ModuleDeclaration = { __depends__: [problemsModule, agenticModule] };

export default assistModule;
