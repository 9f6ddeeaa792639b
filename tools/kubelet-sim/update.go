package main

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// The old pod template differs from the new one by this annotation alone, which the update removes.
const (
	oldMark = "kubelet-sim/old"
	update  = `{"spec":{"template":{"metadata":{"annotations":{"` + oldMark + `":null}}}}}`
)

func markOld(workload *object) {
	check(unstructured.SetNestedField(workload.Object, "true", "spec", "template", "metadata", "annotations", oldMark))
}

func isMarkedOld(annotations map[string]string) bool { return annotations[oldMark] != "" }

func hasOldTemplate(workload *object) bool {
	annotations, _, _ := unstructured.NestedStringMap(workload.Object, "spec", "template", "metadata", "annotations")
	return isMarkedOld(annotations)
}
