package main

import (
	"bytes"
	"compress/flate"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"google.golang.org/protobuf/proto"
)

const chunkBytes = 512 * 1024

func (w *worker) decode(value *Value) (any, error) {
	var text io.Reader = bytes.NewReader(value.GetJson())
	if value.GetDeflated() {
		text = flate.NewReader(text)
	}
	var whole any
	if err := json.NewDecoder(text).Decode(&whole); err != nil {
		return nil, err
	}
	for _, reference := range value.References {
		blob, err := w.readBlob(reference.Blob)
		if err != nil {
			return nil, err
		}
		part, err := w.decode(blob)
		if err != nil {
			return nil, err
		}
		whole = graft(whole, reference.Path, part)
	}
	return whole, nil
}

func graft(into any, path []string, part any) any {
	if len(path) == 0 {
		return part
	}
	switch container := into.(type) {
	case map[string]any:
		container[path[0]] = graft(container[path[0]], path[1:], part)
	case []any:
		index := must(strconv.Atoi(path[0]))
		container[index] = graft(container[index], path[1:], part)
	}
	return into
}

func (w *worker) readBlob(key string) (*Value, error) {
	count, err := w.readBlobPart("pawl.blob." + key + ".chunks")
	if err != nil {
		return nil, err
	}
	var content []byte
	for n, chunks := 0, must(strconv.Atoi(string(count))); n < chunks; n++ {
		chunk, err := w.readBlobPart(fmt.Sprintf("pawl.blob.%s.%d", key, n))
		if err != nil {
			return nil, err
		}
		content = append(content, chunk...)
	}
	value := &Value{}
	return value, proto.Unmarshal(content, value)
}

// encode stores a large result whole, as one blob.
func (w *worker) encode(runID string, result any) (*Value, error) {
	text, err := json.Marshal(result)
	if err != nil || len(text) <= chunkBytes {
		return &Value{Json: text}, err
	}
	content := must(proto.Marshal(&Value{Json: text}))
	hash := sha256.Sum256(content)
	key := runID + "." + base64.RawURLEncoding.EncodeToString(hash[:])
	chunks := 0
	for rest := bytes.NewBuffer(content); rest.Len() > 0; chunks++ {
		if _, err := w.js.Publish(fmt.Sprintf("pawl.blob.%s.%d", key, chunks), rest.Next(chunkBytes)); err != nil {
			return nil, err
		}
	}
	_, err = w.js.Publish("pawl.blob."+key+".chunks", []byte(strconv.Itoa(chunks)))
	return &Value{Json: []byte("null"), References: []*Reference{{Blob: key}}}, err
}
