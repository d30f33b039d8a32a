// The documents that the kubernetes library makes for one app of benches/manifests.py.
function(name, image, host)
  local labels = { 'app.kubernetes.io/name': name };
  local selector = { matchLabels: labels };
  local object(version, kind, spec) =
    { apiVersion: version, kind: kind, metadata: { name: name, namespace: 'fleet', labels: labels }, spec: spec };
  local probe(period) = { tcpSocket: { port: 'http' }, periodSeconds: period };
  local container = {
    name: name,
    image: image,
    ports: [{ name: 'http', containerPort: 3000 }],
    envFrom: [{ configMapRef: { name: 'common' } }],
    resources: { requests: { cpu: '100m', memory: '256Mi' }, limits: { memory: '256Mi' } },
    startupProbe: probe(5) { failureThreshold: 12 },
    readinessProbe: probe(5) { timeoutSeconds: 3 },
    livenessProbe: probe(20) { timeoutSeconds: 3 },
    lifecycle: { preStop: { sleep: { seconds: 5 } } },
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
    volumeMounts: [{ name: 'tmp', mountPath: '/tmp' }],
  };
  local pod = {
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    securityContext: {
      runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532, seccompProfile: { type: 'RuntimeDefault' },
    },
    topologySpreadConstraints: [
      { maxSkew: 1, topologyKey: 'kubernetes.io/hostname', whenUnsatisfiable: 'ScheduleAnyway', labelSelector: selector },
    ],
    containers: [container],
    volumes: [{ name: 'tmp', emptyDir: {} }],
  };
  local path = { path: '/', pathType: 'Prefix', backend: { service: { name: name, port: { name: 'http' } } } };
  [
    object('apps/v1', 'Deployment', {
      selector: selector,
      strategy: { rollingUpdate: { maxSurge: '25%', maxUnavailable: 0 } },
      template: { metadata: { labels: labels }, spec: pod },
    }),
    object('v1', 'Service', { selector: labels, ports: [{ name: 'http', port: 3000, targetPort: 'http' }] }),
    object('networking.k8s.io/v1', 'Ingress', {
      ingressClassName: 'nginx',
      tls: [{ hosts: [host], secretName: name + '-tls' }],
      rules: [{ host: host, http: { paths: [path] } }],
    }),
    object('autoscaling/v2', 'HorizontalPodAutoscaler', {
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: name },
      minReplicas: 2,
      maxReplicas: 6,
      metrics: [{ type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 70 } } }],
    }),
    object('policy/v1', 'PodDisruptionBudget', { maxUnavailable: 1, selector: selector }),
  ]
