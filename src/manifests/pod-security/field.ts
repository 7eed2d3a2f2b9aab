import { isMap, type KeyPath } from '../../model/spec.ts';

/** A plain value with its path. A value of the wrong type reads as empty, so that no input can crash a check. */
export class Field {
  constructor(
    readonly value: unknown,
    readonly path: KeyPath = [],
  ) {}

  at(...keys: string[]): Field {
    let { value } = this;
    for (const key of keys) value = isMap(value) && Object.hasOwn(value, key) ? value[key] : undefined;
    return new Field(value, [...this.path, ...keys]);
  }

  get isSet(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  get text(): string {
    return this.isSet && typeof this.value !== 'object' ? String(this.value) : '';
  }

  keys(): string[] {
    return isMap(this.value) ? Object.keys(this.value) : [];
  }

  items(): Field[] {
    return Array.isArray(this.value) ? this.value.map((item, index) => new Field(item, [...this.path, index])) : [];
  }

  texts(): string[] {
    return this.items().map(({ text }) => text);
  }
}
