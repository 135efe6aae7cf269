<configuration>
  <appender name="plain" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSX,UTC} %-5level %replace(%msg){'[\r\n]+', ' '}%n</pattern>
    </encoder>
  </appender>

  <logger name="dev.castellan" level="INFO"/>
  <!-- Kafka's clients warn of every refused connection; an unreachable cluster is reported once. -->
  <logger name="org.apache.kafka" level="ERROR"/>
  <!-- An error for each topic that was just created or deleted, which is expected. -->
  <logger name="org.apache.kafka.clients.admin.internals" level="OFF"/>
  <root level="WARN">
    <appender-ref ref="plain"/>
  </root>
</configuration>
