// The properties panels of the process engines. They are put together here, since Camunda's ready-made modelers also
// move the drawing and set `isExecutable` unasked.

import {
  BpmnPropertiesPanelModule,
  BpmnPropertiesProviderModule,
  CamundaPlatformPropertiesProviderModule,
  CamundaPlatformTooltipProvider,
  ZeebePropertiesProviderModule,
  ZeebeTooltipProvider,
} from 'bpmn-js-properties-panel';
import camunda8Behaviors from 'camunda-bpmn-js-behaviors/lib/camunda-cloud/index.js';
import camunda7Behaviors from 'camunda-bpmn-js-behaviors/lib/camunda-platform/index.js';
import camunda from 'camunda-bpmn-moddle/resources/camunda.json';
import type { ModuleDeclaration } from 'didi';
import zeebe from 'zeebe-bpmn-moddle/resources/zeebe.json';

export interface EnginePanel {
  name: string;
  modules: ModuleDeclaration[];
  moddleExtensions: Record<string, object>;
  tooltip: unknown;
}

const COMMON = [BpmnPropertiesPanelModule, BpmnPropertiesProviderModule];

const PANELS: Record<string, EnginePanel> = {
  camunda7: {
    name: 'Camunda 7',
    modules: [...COMMON, CamundaPlatformPropertiesProviderModule, camunda7Behaviors],
    moddleExtensions: { camunda },
    tooltip: CamundaPlatformTooltipProvider,
  },
  camunda8: {
    name: 'Camunda 8',
    modules: [...COMMON, ZeebePropertiesProviderModule, camunda8Behaviors],
    moddleExtensions: { zeebe },
    tooltip: ZeebeTooltipProvider,
  },
};

export function panelFor(engine: string | undefined): EnginePanel | undefined {
  return engine === undefined ? undefined : PANELS[engine];
}
