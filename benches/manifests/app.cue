// The documents that the kubernetes library makes for each app of benches/manifests.py.
package fleet

import (
	"encoding/yaml"
	"list"
)

stream: yaml.MarshalStream(list.Concat([for app in apps {
	let Name = app.name
	let Labels = {"app.kubernetes.io/name": Name}
	let Selector = {matchLabels: Labels}
	let Metadata = {name: Name, namespace: "fleet", labels: Labels}
	let Probe = {tcpSocket: port: "http"}
	let Container = {
		name:  Name
		image: app.image
		ports: [{name: "http", containerPort: 3000}]
		envFrom: [{configMapRef: name: "common"}]
		resources: {requests: {cpu: "100m", memory: "256Mi"}, limits: memory: "256Mi"}
		startupProbe: Probe & {periodSeconds: 5, failureThreshold: 12}
		readinessProbe: Probe & {periodSeconds: 5, timeoutSeconds: 3}
		livenessProbe: Probe & {periodSeconds: 20, timeoutSeconds: 3}
		lifecycle: preStop: sleep: seconds: 5
		securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: drop: ["ALL"]}
		volumeMounts: [{name: "tmp", mountPath: "/tmp"}]
	}
	let Pod = {
		automountServiceAccountToken: false
		enableServiceLinks:           false
		securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532}
		securityContext: seccompProfile: type: "RuntimeDefault"
		topologySpreadConstraints: [
			{maxSkew: 1, topologyKey: "kubernetes.io/hostname", whenUnsatisfiable: "ScheduleAnyway", labelSelector: Selector},
		]
		containers: [Container]
		volumes: [{name: "tmp", emptyDir: {}}]
	}
	let Path = {path: "/", pathType: "Prefix", backend: service: {name: Name, port: name: "http"}}
	[
		{apiVersion: "apps/v1", kind: "Deployment", metadata: Metadata, spec: {
			selector: Selector
			strategy: rollingUpdate: {maxSurge: "25%", maxUnavailable: 0}
			template: {metadata: labels: Labels, spec: Pod}
		}},
		{apiVersion: "v1", kind: "Service", metadata: Metadata, spec: {
			selector: Labels
			ports: [{name: "http", port: 3000, targetPort: "http"}]
		}},
		{apiVersion: "networking.k8s.io/v1", kind: "Ingress", metadata: Metadata, spec: {
			ingressClassName: "nginx"
			tls: [{hosts: [app.host], secretName: Name + "-tls"}]
			rules: [{host: app.host, http: paths: [Path]}]
		}},
		{apiVersion: "autoscaling/v2", kind: "HorizontalPodAutoscaler", metadata: Metadata, spec: {
			scaleTargetRef: {apiVersion: "apps/v1", kind: "Deployment", name: Name}
			minReplicas: 2
			maxReplicas: 6
			metrics: [{type: "Resource", resource: {name: "cpu", target: {type: "Utilization", averageUtilization: 70}}}]
		}},
		{apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata: Metadata, spec: {maxUnavailable: 1, selector: Selector}},
	]
}]))
