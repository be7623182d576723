// A bpmn-js module that lets the keyboard do what otherwise needs a pointer.

import type { ModuleDeclaration } from 'didi';
import { Announcer } from './Announcer.js';
import { ConnectMenu } from './ConnectMenu.js';
import { Placing } from './Placing.js';
import { Toolbars } from './Toolbars.js';
import { Walking } from './Walking.js';

const keyboardModule: ModuleDeclaration = {
  __init__: ['announcer', 'connectMenu', 'keyboardPlacing', 'keyboardToolbars', 'keyboardWalking'],
  announcer: ['type', Announcer],
  connectMenu: ['type', ConnectMenu],
  keyboardPlacing: ['type', Placing],
  keyboardToolbars: ['type', Toolbars],
  keyboardWalking: ['type', Walking],
};

export default keyboardModule;
