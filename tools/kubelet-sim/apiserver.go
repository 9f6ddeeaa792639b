package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
)

type object = unstructured.Unstructured

// apiServer is just enough of an API server, reached as an http.RoundTripper: there is no socket.
type apiServer struct {
	mu       sync.Mutex
	changed  *sync.Cond
	version  int
	objects  map[address]*object
	history  map[string][]change
	admit    func(*object) error
	readmit  func(sent, old *object) error
	observer func(verb string, o *object)
}

type address struct{ resource, namespace, name string }

type change struct {
	version int
	object  *object
	line    []byte
}

func newAPIServer(admit func(*object) error, readmit func(sent, old *object) error) *apiServer {
	s := &apiServer{objects: map[address]*object{}, history: map[string][]change{}, admit: admit, readmit: readmit}
	s.changed = sync.NewCond(&s.mu)
	return s
}

func (s *apiServer) RoundTrip(request *http.Request) (*http.Response, error) {
	pause(0.002)
	at, _ := parsePath(request.URL.Path)
	query := request.URL.Query()
	if query.Get("watch") == "true" && query.Get("sendInitialEvents") == "" {
		from, _ := strconv.Atoi(query.Get("resourceVersion"))
		return respond(http.StatusOK, s.watch(at, fields.ParseSelectorOrDie(query.Get("fieldSelector")), from)), nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return locked{s}.RoundTrip(request)
}

// locked is the way in for a caller that holds the server's lock, as its observer does.
type locked struct{ *apiServer }

func (s locked) RoundTrip(request *http.Request) (*http.Response, error) {
	at, subresource := parsePath(request.URL.Path)
	var body []byte
	if request.Body != nil {
		body = must(io.ReadAll(request.Body))
	}
	result, err := s.serve(request, at, subresource, body)
	code := http.StatusOK
	if err != nil {
		status := apierrors.NewBadRequest(err.Error()).Status()
		if known, ok := err.(apierrors.APIStatus); ok {
			status = known.Status()
		}
		status.Kind, status.APIVersion = "Status", "v1"
		result, code = status, int(status.Code)
	}
	return respond(code, io.NopCloser(bytes.NewReader(must(json.Marshal(result))))), nil
}

func (s *apiServer) serve(request *http.Request, at address, subresource string, body []byte) (any, error) {
	resource := schema.GroupResource{Resource: at.resource}
	old := s.objects[at]
	switch {
	case request.URL.Query().Get("watch") == "true":
		return nil, apierrors.NewBadRequest("list first, then watch")
	case request.Method == http.MethodPost:
		return s.create(at, decode(body))
	case at.name == "":
		return s.list(at, fields.ParseSelectorOrDie(request.URL.Query().Get("fieldSelector"))), nil
	case old == nil:
		return nil, apierrors.NewNotFound(resource, at.name)
	case request.Method == http.MethodGet:
		return old, nil
	case request.Method == http.MethodDelete:
		var options metav1.DeleteOptions
		_ = json.Unmarshal(body, &options)
		return s.store(at, "MODIFIED", markDeleted(old.DeepCopy(), options.GracePeriodSeconds)), nil
	case request.Method == http.MethodPatch:
		kind := must(scheme.Scheme.New(old.GroupVersionKind()))
		body = must(strategicpatch.StrategicMergePatch(must(old.MarshalJSON()), body, kind))
	}
	sent := decode(body)
	if stale := sent.GetResourceVersion(); stale != "" && stale != old.GetResourceVersion() || sent.GetUID() != old.GetUID() {
		return nil, apierrors.NewConflict(resource, at.name, nil)
	}
	if subresource == "" {
		sent.Object["status"] = old.Object["status"]
		if err := s.readmit(sent, old); err != nil {
			return nil, err
		}
	}
	if reflect.DeepEqual(sent.Object, old.Object) {
		return old, nil
	}
	return s.store(at, "MODIFIED", sent), nil
}

func (s *apiServer) create(at address, o *object) (any, error) {
	o.SetNamespace(at.namespace)
	if err := s.admit(o); err != nil {
		return nil, err
	}
	at.name = o.GetName()
	if s.objects[at] != nil {
		return nil, apierrors.NewAlreadyExists(schema.GroupResource{Resource: at.resource}, at.name)
	}
	return s.store(at, "ADDED", o), nil
}

func (s *apiServer) list(at address, selector fields.Selector) any {
	items := []*object{}
	for key, o := range s.objects {
		if key.resource == at.resource && (at.namespace == "" || key.namespace == at.namespace) && matches(o, selector) {
			items = append(items, o)
		}
	}
	slices.SortFunc(items, func(a, b *object) int { return strings.Compare(a.GetName(), b.GetName()) })
	list := map[string]any{"metadata": map[string]any{"resourceVersion": strconv.Itoa(s.version)}, "items": items}
	if at.resource == "pods" { // The kubelet decodes this list without knowing its type.
		list["kind"], list["apiVersion"] = "PodList", "v1"
	}
	return list
}

func (s *apiServer) store(at address, verb string, o *object) *object {
	s.version++
	o.SetResourceVersion(strconv.Itoa(s.version))
	s.objects[at] = o
	if grace := o.GetDeletionGracePeriodSeconds(); grace != nil && *grace == 0 && len(o.GetFinalizers()) == 0 {
		verb = "DELETED"
		delete(s.objects, at)
	}
	if at.resource != "events" { // Nobody watches these.
		line := must(json.Marshal(map[string]any{"type": verb, "object": o}))
		s.history[at.resource] = append(s.history[at.resource], change{s.version, o, line})
		s.changed.Broadcast()
	}
	s.observer(verb, o)
	return o
}

// watch ignores label selectors, which no watcher here uses.
func (s *apiServer) watch(at address, selector fields.Selector, from int) io.ReadCloser {
	reader, writer := io.Pipe()
	go func() {
		for next := 0; ; next++ {
			s.mu.Lock()
			for next >= len(s.history[at.resource]) {
				s.changed.Wait()
			}
			c := s.history[at.resource][next]
			s.mu.Unlock()
			if c.version > from && (at.namespace == "" || at.namespace == c.object.GetNamespace()) && matches(c.object, selector) {
				if _, err := writer.Write(c.line); err != nil {
					return
				}
			}
		}
	}()
	return reader
}

// markDeleted gives a pod that still runs its grace period, and anything else none.
func markDeleted(o *object, asked *int64) *object {
	grace, _, _ := unstructured.NestedInt64(o.Object, "spec", "terminationGracePeriodSeconds")
	if phase, _, _ := unstructured.NestedString(o.Object, "status", "phase"); phase == "Failed" || phase == "Succeeded" {
		grace = 0
	} else if asked != nil {
		grace = *asked
	}
	if earlier := o.GetDeletionGracePeriodSeconds(); earlier == nil || grace < *earlier {
		begun := time.Now()
		if earlier != nil {
			begun = o.GetDeletionTimestamp().Add(-time.Duration(*earlier) * time.Second)
		}
		o.SetDeletionGracePeriodSeconds(&grace)
		o.SetDeletionTimestamp(&metav1.Time{Time: begun.Add(time.Duration(grace) * time.Second)})
	}
	return o
}

func matches(o *object, selector fields.Selector) bool {
	values := fields.Set{}
	for _, requirement := range selector.Requirements() {
		values[requirement.Field], _, _ = unstructured.NestedString(o.Object, strings.Split(requirement.Field, ".")...)
	}
	return selector.Matches(values)
}

func parsePath(path string) (at address, subresource string) {
	parts := strings.Split(strings.Trim(path, "/"), "/")
	if parts[0] == "apis" {
		parts = parts[1:]
	}
	parts = parts[min(2, len(parts)):]
	if len(parts) > 2 && parts[0] == "namespaces" {
		at.namespace, parts = parts[1], parts[2:]
	}
	parts = append(parts, "", "", "")
	at.resource, at.name = parts[0], parts[1]
	return at, parts[2]
}

func decode(body []byte) *object {
	o := &object{}
	check(o.UnmarshalJSON(body))
	return o
}

func respond(code int, body io.ReadCloser) *http.Response {
	return &http.Response{StatusCode: code, Body: body, Header: http.Header{"Content-Type": {"application/json"}}}
}
