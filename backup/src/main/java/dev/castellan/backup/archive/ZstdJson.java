package dev.castellan.backup.archive;

import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.castellan.core.backup.BackupJson;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;

/** JSON in one zstd frame, with the frame's checksum. */
final class ZstdJson {
  private ZstdJson() {}

  static byte[] write(Object value) {
    try (ZstdCompressCtx zstd = new ZstdCompressCtx()) {
      return zstd.setLevel(DataObjectWriter.ZSTD_LEVEL)
          .setChecksum(true)
          .compress(BackupJson.write(value));
    }
  }

  /** Throws IllegalArgumentException for damaged bytes. */
  static <T> T read(byte[] bytes, int offset, int length, Class<T> type) {
    try (InputStream json =
        new ZstdInputStreamNoFinalizer(new ByteArrayInputStream(bytes, offset, length))) {
      return BackupJson.read(json.readAllBytes(), type);
    } catch (IOException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }
}
