package main

import (
	"context"
	"fmt"
	"strings"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/kubectl/pkg/describe"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/printers"
	"k8s.io/kubernetes/pkg/printers/internalversion"
)

var tables = printers.NewTableGenerator().With(internalversion.AddHandlers)

// row is a pod's NAME, READY, STATUS, RESTARTS and AGE, from the API server's own printer.
func row(p *v1.Pod) []string {
	internal := &core.Pod{}
	check(legacyscheme.Scheme.Convert(p, internal, nil))
	var cells []string
	for _, cell := range must(tables.GenerateTable(internal, printers.GenerateOptions{})).Rows[0].Cells {
		cells = append(cells, fmt.Sprint(cell))
	}
	return cells
}

// observe records each write to the API server that a user could watch.
func observe(j *journal, verb string, o *object) {
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(o.Object, path...)
		return value
	}
	switch o.GetKind() {
	case "Pod":
		p := &v1.Pod{}
		check(runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, p))
		cells := row(p)
		j.write(p.Namespace, "row", record{"verb": verb, "pod": p.Name, "uid": p.UID, "ready": cells[1], "status": cells[2],
			"restarts": cells[3], "age": cells[4], "phase": p.Status.Phase, "conditions": conditions(o),
			"isOld": isMarkedOld(p.Annotations), "isDeleted": p.DeletionTimestamp != nil})
	case "Job", "Deployment":
		j.write(o.GetNamespace(), strings.ToLower(o.GetKind()), record{"verb": verb, "name": o.GetName(), "conditions": conditions(o)})
	case "Event":
		j.write(o.GetNamespace(), "event", record{"name": o.GetName(), "object": text("involvedObject", "name"),
			"uid": text("involvedObject", "uid"), "from": text("source", "component"), "type": text("type"),
			"reason": text("reason"), "message": text("message"), "count": o.Object["count"]})
	}
}

// conditions lists each condition as Type=Status, or Type=Status:Reason.
func conditions(o *object) []string {
	all, _, _ := unstructured.NestedSlice(o.Object, "status", "conditions")
	listed := []string{}
	for _, item := range all {
		c := item.(map[string]any)
		reason, _ := c["reason"].(string)
		listed = append(listed, strings.TrimSuffix(fmt.Sprint(c["type"], "=", c["status"], ":", reason), ":"))
	}
	return listed
}

// look records what kubectl get, describe and get -o json would print now.
func look(j *journal, client kubernetes.Interface, namespace string) {
	for _, p := range must(client.CoreV1().Pods(namespace).List(context.Background(), metav1.ListOptions{})).Items {
		described, _ := (&describe.PodDescriber{Interface: client}).Describe(namespace, p.Name, describe.DescriberSettings{ShowEvents: true})
		j.write(namespace, "look", record{"pod": p.Name, "row": row(&p), "describe": described, "json": p})
	}
}
