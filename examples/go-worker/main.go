// A tool worker that needs only proto/ and docs/worker-protocol.md, which also says how to build it.
package main

//go:generate protoc -I ../../proto --go_out=. --go_opt=Mpawl/v1/service.proto=./;main,Mpawl/v1/value.proto=./;main pawl/v1/service.proto pawl/v1/value.proto

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/signal"
	"regexp"
	"sync"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"
)

const queue = "tool." + namespace

var (
	lease = flag.Duration("lease", 30*time.Second, "how long this worker may be silent before its job goes to another")
	grace = flag.Duration("grace", 25*time.Second, "how long a stop waits for calls in flight")
	slots = flag.Int("slots", 16, "calls in flight")
)

type worker struct {
	conn *nats.Conn
	js   nats.JetStreamContext
	// From each *CallJob in flight to the context.CancelFunc that aborts it.
	inFlight sync.Map
}

func main() {
	flag.Parse()
	serving, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	conn := must(nats.Connect(os.Getenv("PAWL_NATS_URL"), nats.MaxReconnects(-1)))
	w := &worker{conn: conn, js: must(conn.JetStream())}
	must(conn.Subscribe("pawl.signal.abort", w.abort))
	must(conn.Subscribe("pawl.signal.roll-call", answerRollCalls(serving, conn)))
	jobs := must(w.subscribe())
	log.Print("ready")

	working, handBack := context.WithCancel(context.Background())
	taken := make(chan struct{}, *slots)
	go func() {
		<-serving.Done()
		time.AfterFunc(*grace, handBack)
	}()
	for {
		taken <- struct{}{}
		if serving.Err() != nil {
			<-taken
			break
		}
		messages, err := jobs.Fetch(1, nats.MaxWait(time.Second))
		if err != nil && !errors.Is(err, nats.ErrTimeout) {
			log.Print("cannot pull: ", err)
			time.Sleep(time.Second)
		}
		go func() {
			for _, message := range messages {
				w.take(working, message)
			}
			<-taken
		}()
	}
	// Every slot is free once every call has ended.
	for n := 0; n < *slots; n++ {
		taken <- struct{}{}
	}
	if err := conn.Flush(); err != nil {
		log.Print("the last acknowledgements may be lost: ", err)
	}
}

func (w *worker) subscribe() (*nats.Subscription, error) {
	filter := "pawl.queue." + queue + ".>"
	info, err := w.js.ConsumerInfo("PAWL_TOOL", namespace)
	if errors.Is(err, nats.ErrConsumerNotFound) {
		info, err = w.js.AddConsumer("PAWL_TOOL", &nats.ConsumerConfig{
			Durable: namespace, FilterSubject: filter, AckPolicy: nats.AckExplicitPolicy,
			AckWait: *lease, MaxAckPending: -1, MaxWaiting: 10_000,
		})
	}
	if err != nil {
		return nil, err
	}
	*lease = info.Config.AckWait
	return w.js.PullSubscribe(filter, namespace, nats.Bind("PAWL_TOOL", namespace))
}

func (w *worker) abort(message *nats.Msg) {
	var abort Abort
	if proto.Unmarshal(message.Data, &abort) != nil {
		return
	}
	w.inFlight.Range(func(key, cancel any) bool {
		if job := key.(*CallJob); job.RunId == abort.RunId && job.EffectId == abort.EffectId {
			cancel.(context.CancelFunc)()
		}
		return true
	})
}

func answerRollCalls(serving context.Context, conn *nats.Conn) nats.MsgHandler {
	id, host, startedAt := nats.NewInbox(), must(os.Hostname()), time.Now().UTC().Format(time.RFC3339)
	token := regexp.MustCompile(`^[\w-]+$`)
	return func(message *nats.Msg) {
		var call RollCall
		if proto.Unmarshal(message.Data, &call) != nil || !token.MatchString(call.Id) {
			return
		}
		presence := &Presence{Id: id, Host: host, Version: "go-worker", Services: []string{"tool"}, StartedAt: startedAt}
		if serving.Err() == nil {
			presence.Queues = []string{queue}
		}
		// A worker that cannot answer is rightly absent.
		_ = conn.Publish("pawl.signal.present."+call.Id, must(proto.Marshal(presence)))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
