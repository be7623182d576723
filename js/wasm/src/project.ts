import { Diagram, openAs } from './diagram.js';
import { type Result, send } from './engine.js';
import { BpmnError } from './error.js';
import type { Found, Plan, ProjectChange, ProjectCheck, ProjectFiles, Query, Request } from './generated/types.js';

/** Diagrams that call each other and share names. Each call sees them as they are then. */
export class Project {
  /** `files` has each diagram, and the text of each `.dmn` and `.form` file, under its path. */
  constructor(private readonly files: Record<string, Diagram | string>) {}

  /** Returns the problems of all diagrams and between them, but for those in the text of a `baseline`. */
  check({ baseline }: { baseline?: string } = {}): ProjectCheck {
    return this.#send((project) => ({ method: 'checkProject', project, baseline }), 'projectCheck');
  }

  /** Returns the elements that fit a query. */
  find(query: Query): Found[] {
    return this.#send((project) => ({ method: 'find', project, query }), 'found');
  }

  /** Works out a change across the files, and returns the text of each one to store. No diagram changes. */
  plan(change: ProjectChange): Plan {
    return this.#send((project) => ({ method: 'refactor', project, change }), 'plan');
  }

  /** Returns pages of HTML that document the project, by their paths. */
  pages(): Record<string, string> {
    return this.#send((project) => ({ method: 'pages', project }), 'pages');
  }

  /** A session takes the names of open diagrams for their paths, so copies are opened under those. */
  #send<Key extends string>(request: (project: ProjectFiles) => Request, key: Key): Result<Key> {
    const [diagrams, resources] = [[] as string[], {} as Record<string, string>];
    try {
      for (const [path, file] of Object.entries(this.files)) {
        if (file instanceof Diagram) {
          openAs(file, path);
          diagrams.push(path);
        } else if (typeof file === 'string') {
          resources[path] = file;
        } else {
          throw new BpmnError('malformed', `${path}: give a Diagram, or the text of a resource`);
        }
      }
      return send(request({ diagrams, resources }), key);
    } finally {
      diagrams.forEach((diagram) => send({ method: 'close', diagram }, 'done'));
    }
  }
}
