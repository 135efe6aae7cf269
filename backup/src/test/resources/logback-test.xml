<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level %logger{0} %msg%n%ex{8}</pattern>
    </encoder>
  </appender>
  <!-- ./mvnw test -Dlog=INFO -Dlog.kafka=WARN shows more. -->
  <logger name="dev.castellan" level="${log:-WARN}"/>
  <root level="${log.kafka:-OFF}">
    <appender-ref ref="console"/>
  </root>
</configuration>
