package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
)

// isStray tells JetStream's acknowledgement of somebody's publish, which their reply subject can send anywhere.
func isStray(data []byte) bool {
	var acknowledgement struct{ Stream *string }
	return len(data) <= 1024 && json.Unmarshal(data, &acknowledgement) == nil && acknowledgement.Stream != nil
}

// holds says whether a queue has a job on the subject.
func (w *worker) holds(stream, subject string) (bool, error) {
	message, err := w.js.GetLastMsg(stream, subject)
	if errors.Is(err, nats.ErrMsgNotFound) {
		return false, nil
	}
	return err == nil && !isStray(message.Data), err
}

// readBlobPart gives a chunk or a count. Every copy of one is the same, so any message but a stray will do.
func (w *worker) readBlobPart(subject string) ([]byte, error) {
	last, err := w.js.GetLastMsg("PAWL_BLOBS", subject)
	if err != nil {
		return nil, err
	}
	if last.Header.Get("Pawl-Chunk") != "" || !isStray(last.Data) {
		return last.Data, nil
	}
	for sequence := uint64(1); ; {
		request := must(json.Marshal(map[string]any{"seq": sequence, "next_by_subj": subject}))
		response, err := w.conn.Request("$JS.API.STREAM.MSG.GET.PAWL_BLOBS", request, 5*time.Second)
		if err != nil {
			return nil, err
		}
		var found struct {
			Message *struct {
				Seq        uint64
				Hdrs, Data []byte
			}
		}
		if json.Unmarshal(response.Data, &found) != nil || found.Message == nil {
			return nil, fmt.Errorf("cannot find %s: %s", subject, response.Data)
		}
		if len(found.Message.Hdrs) > 0 || !isStray(found.Message.Data) {
			return found.Message.Data, nil
		}
		sequence = found.Message.Seq + 1
	}
}
