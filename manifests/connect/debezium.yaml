# Writes each change of the table orders to the topic shop.public.orders.
# Needs a KafkaConnect with Debezium's plugin, that topic, and the Secret orders-db: see docs/connect.md.
apiVersion: castellan.dev/v1
kind: KafkaConnector
metadata: {name: orders}
spec:
  connect: etl
  class: io.debezium.connector.postgresql.PostgresConnector
  config:
    database.hostname: postgres.shop.svc
    database.port: 5432
    database.dbname: postgres
    database.user: debezium
    plugin.name: pgoutput
    table.include.list: public.orders
    topic.prefix: shop
    value.converter: org.apache.kafka.connect.json.JsonConverter
    value.converter.schemas.enable: false
  configFrom:
    - {key: database.password, secret: orders-db, secretKey: password}
