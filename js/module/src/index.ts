import type { ModuleDeclaration } from 'didi';
import { AgenticPalette } from './AgenticPalette.js';
import { AgenticProperties } from './AgenticProperties.js';
import { Assist } from './Assist.js';
import { Drilldown } from './Drilldown.js';
import { Markers } from './Markers.js';
import { ProblemOverlays } from './ProblemOverlays.js';

export type { Assist, AssistConfig, CheckedEvent } from './Assist.js';
export { agenticModdle } from './moddle.js';

/** The module for `additionalModules`. Also pass `agenticModdle` in `moddleExtensions`, and await `init()` first. */
const assistModule: ModuleDeclaration = {
  __init__: ['assist', 'assistProblems', 'assistMarkers', 'assistDrilldown', 'agenticPalette', 'agenticProperties'],
  assist: ['type', Assist],
  assistProblems: ['type', ProblemOverlays],
  assistMarkers: ['type', Markers],
  assistDrilldown: ['type', Drilldown],
  agenticPalette: ['type', AgenticPalette],
  agenticProperties: ['type', AgenticProperties],
};

export default assistModule;
