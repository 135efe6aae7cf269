<configuration>
  <!-- The clients' warnings are expected while pods are killed, and useful when a test fails. -->
  <appender name="file" class="ch.qos.logback.core.FileAppender">
    <file>e2e/target/clients.log</file>
    <append>false</append>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level %logger{0} %msg%n%ex{3}</pattern>
    </encoder>
  </appender>
  <root level="WARN">
    <appender-ref ref="file"/>
  </root>
</configuration>
