# Checks every entry of gathers/ on a shared volume, in eight shards, and writes a file of
# JSON Lines for each shard to reports/ on the same volume. See docs/fleets.md.
apiVersion: batch/v1
kind: Job
metadata:
  name: forewarn-fleet
  labels:
    app.kubernetes.io/name: forewarn
spec:
  completionMode: Indexed
  # Keep this equal to the N of --shard.
  completions: 8
  parallelism: 4
  backoffLimitPerIndex: 2
  podFailurePolicy:
    rules:
      # An unreadable archive or a failed policy would be the same on a second try.
      - action: FailIndex
        onExitCodes:
          containerName: forewarn
          operator: In
          values: [2, 3]
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
            status: "True"
  template:
    metadata:
      labels:
        app.kubernetes.io/component: fleet
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: forewarn
          # Replace this with the image that you built from deploy/Containerfile.
          image: registry.example/forewarn:0.1.0
          args:
            - fleet
            - --each-in=/gathers
            - --shard=$(JOB_COMPLETION_INDEX)/8
            - --jobs=2
            - --format=jsonl
            - --output=/reports/shard-$(JOB_COMPLETION_INDEX).jsonl
            - --fail-on=never
          env:
            - name: JOB_COMPLETION_INDEX
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
            - name: FOREWARN_CACHE_DIR
              value: /cache
          resources:
            requests:
              cpu: "1"
              memory: 512Mi
            limits:
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: fleet, mountPath: /gathers, subPath: gathers, readOnly: true }
            - { name: fleet, mountPath: /reports, subPath: reports }
            - { name: cache, mountPath: /cache }
      volumes:
        - name: fleet
          persistentVolumeClaim:
            claimName: forewarn-fleet
        - name: cache
          emptyDir: {}
