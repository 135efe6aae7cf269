# Brings back every topic, with the groups' offsets, from the backup of this namespace's cluster.
apiVersion: castellan.dev/v1
kind: KafkaRestore
metadata:
  name: everything
  namespace: kafka
spec:
  topics:
    - name: "*"
