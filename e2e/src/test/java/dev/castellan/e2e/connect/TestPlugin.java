package dev.castellan.e2e.connect;

import dev.castellan.e2e.connect.plugin.CounterSource;
import dev.castellan.e2e.connect.plugin.DiscardingSink;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.zip.ZipEntry;

/** Packs the suite's own connectors as a plugin. */
final class TestPlugin {
  private TestPlugin() {}

  static byte[] jar() throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var jar = new JarOutputStream(bytes)) {
      for (Class<?> connector : List.of(CounterSource.class, DiscardingSink.class)) {
        jar.putNextEntry(new ZipEntry("META-INF/services/" + connector.getSuperclass().getName()));
        jar.write(connector.getName().getBytes(StandardCharsets.UTF_8));
        for (Class<?> member : connector.getNestMembers()) {
          String file = member.getName().replace('.', '/') + ".class";
          jar.putNextEntry(new ZipEntry(file));
          try (InputStream compiled = member.getResourceAsStream("/" + file)) {
            compiled.transferTo(jar);
          }
        }
      }
    }
    return bytes.toByteArray();
  }
}
