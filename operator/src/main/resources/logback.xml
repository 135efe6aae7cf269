<configuration>
  <!-- One of the two appenders is always unused, which logback would report at every start. -->
  <statusListener class="ch.qos.logback.core.status.NopStatusListener"/>

  <appender name="plain" class="ch.qos.logback.core.ConsoleAppender">
    <filter class="dev.castellan.operator.OperatorLogFilter"/>
    <encoder>
      <!-- Messages quote users' text, which must not be able to start a line of its own. -->
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSX,UTC} %-5level %replace([%X{resource.kind} %X{resource.namespace}/%X{resource.name}] ){'\[ /\] ', ''}%replace(%msg){'[\r\n]+', ' '}%n</pattern>
    </encoder>
  </appender>
  <appender name="json" class="ch.qos.logback.core.ConsoleAppender">
    <filter class="dev.castellan.operator.OperatorLogFilter"/>
    <encoder class="ch.qos.logback.classic.encoder.JsonEncoder">
      <withFormattedMessage>true</withFormattedMessage>
      <withMessage>false</withMessage>
      <withArguments>false</withArguments>
      <withContext>false</withContext>
      <withNanoseconds>false</withNanoseconds>
      <withSequenceNumber>false</withSequenceNumber>
    </encoder>
  </appender>

  <logger name="dev.castellan" level="INFO"/>
  <!-- Kafka's clients warn of every refused connection; status reports an unreachable cluster once. -->
  <logger name="org.apache.kafka" level="ERROR"/>
  <!-- An error for each new topic that a broker does not know yet, which the operator expects. -->
  <logger name="org.apache.kafka.clients.admin.internals" level="OFF"/>
  <root level="WARN">
    <appender-ref ref="${CASTELLAN_LOG_FORMAT:-plain}"/>
  </root>
</configuration>
