import {
  bareMediaType,
  detectMediaType,
  extractFiles,
  fileBytes,
  isPartList,
  type FilePart,
  type Json,
} from '@pawl/kernel';
import { useEffect, useRef, type ReactNode, type RefObject } from 'react';
import { textOf } from '../form/schema.ts';
import { count } from '../ui/format.ts';
import { useFirst } from '../ui/states.tsx';
import { Code, Inline, Text } from '../ui/text.tsx';

// A file's address has the console's origin, so it never gets the type that its sender declared. It is a raster
// image if its bytes say so, and otherwise something that a browser only saves.

const FILES = 20;
const OPAQUE = 'application/octet-stream';

/** An image, or a document to download. */
export function FileView({ file }: { file: FilePart }): ReactNode {
  const detected = detectMediaType(file);
  const imageType = detected?.startsWith('image/') ? detected : undefined;
  const image = useAddress<HTMLImageElement>('src', file.data, imageType ?? OPAQUE);
  const link = useAddress<HTMLAnchorElement>('href', file.data, OPAQUE);
  const type = bareMediaType(file);
  const name = file.name ?? `file.${type.replace(/.*[/.]/, '')}`;
  return (
    <figure className="file">
      {imageType && <img ref={image} alt={name} />}
      <figcaption>
        <a ref={link} download={name}>
          <Inline>{name}</Inline>
        </a>{' '}
        <small>{`${type}, ${count(fileBytes(file), 'byte')}`}</small>
      </figcaption>
    </figure>
  );
}

/** Points an element's attribute at the bytes, for as long as the element is shown. */
function useAddress<E extends Element>(attribute: string, data: string, type: string): RefObject<E | null> {
  const element = useRef<E>(null);
  useEffect(() => {
    if (!element.current) return undefined;
    const binary = atob(data);
    const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
    const address = URL.createObjectURL(new Blob([bytes], { type }));
    element.current.setAttribute(attribute, address);
    return () => URL.revokeObjectURL(address);
  }, [attribute, data, type]);
  return element;
}

/** A prompt's texts and files, in their order. */
export function PromptView({ prompt }: { prompt: Json | undefined }): ReactNode {
  if (!isPartList(prompt)) return <Text>{textOf(prompt) ?? ''}</Text>;
  return prompt.map((part, index) =>
    part.type === 'text' ? (
      <Text key={index}>{part.text}</Text>
    ) : (
      <Files key={index} files={extractFiles(part).files} />
    ),
  );
}

/** A value as JSON with markers, and then its files. */
export function CodeWithFiles({ value: whole }: { value: Json | undefined }): ReactNode {
  const { value, files } = extractFiles(whole ?? null);
  return (
    <>
      <Code value={value} />
      <Files files={files} />
    </>
  );
}

export function Files({ files }: { files: FilePart[] }): ReactNode {
  const [shown, more] = useFirst(files, FILES);
  return (
    <>
      {shown.map((file, index) => (
        <FileView key={index} file={file} />
      ))}
      {more}
    </>
  );
}
