import type { Json } from '@pawl/kernel';

/** A diagram in no machine's terms. */
export interface Figure {
  readonly shapes: readonly Shape[];
  readonly arrows: readonly Arrow[];
}

export interface Shape {
  readonly id: string;
  readonly outline: 'step' | 'choice' | 'end';
  readonly title: string;
  readonly caption: string;
  /** Shown when the shape is opened. */
  readonly details: Json;
}

export interface Arrow {
  readonly id: string;
  /** An arrow from nowhere marks where a run begins. */
  readonly from?: string;
  readonly to: string;
  readonly label: string;
}

/** Where a run has been in a figure, by the ids of its shapes and arrows. */
export interface Trail {
  readonly marks: ReadonlyMap<string, Mark>;
  readonly taken: ReadonlySet<string>;
}

export interface Mark {
  readonly state: 'done' | 'active' | 'failed' | 'stopped';
  readonly visits: number;
}

/** A figure with a place for everything. `layOut` finds places for a notation that brings none of its own. */
export interface Drawing {
  readonly width: number;
  readonly height: number;
  readonly shapes: readonly (Shape & { readonly box: Box })[];
  readonly arrows: readonly (Arrow & { readonly points: readonly Point[]; readonly box?: Box })[];
}

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Box {
  readonly left: number;
  readonly top: number;
  readonly width: number;
  readonly height: number;
}
