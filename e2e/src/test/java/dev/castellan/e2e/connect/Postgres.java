package dev.castellan.e2e.connect;

import dev.castellan.e2e.harness.Command;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.stream.Stream;

/** Debian's PostgreSQL, with logical decoding, on a loopback port that pods reach. */
final class Postgres implements AutoCloseable {
  private final String programs =
      Command.run("sh", "-c", "ls -d /usr/lib/postgresql/*/bin | tail -n 1").strip();
  private final String directory = asOwner("mktemp", "-d", "-p", "/tmp").strip();
  private final int port;
  private final Thread onInterrupt = new Thread(this::remove);

  /** Only its socket is open without a password. */
  Postgres() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    asOwner(
        programs + "/initdb",
        "--no-sync",
        "--encoding=UTF8",
        "--auth-local=trust",
        "--auth-host=scram-sha-256",
        directory);
    asOwner(
        programs + "/pg_ctl",
        "start",
        "-D",
        directory,
        "-l",
        directory + "/log",
        "-o",
        "-h 127.0.0.1 -p %d -k %s -c wal_level=logical -c fsync=off".formatted(port, directory));
    Runtime.getRuntime().addShutdownHook(onInterrupt);
  }

  int port() {
    return port;
  }

  /** Runs statements as the superuser, and returns the rows. */
  List<String> sql(String statements) {
    return Command.attempt(
            statements,
            programs + "/psql",
            "-XAtq",
            "-v",
            "ON_ERROR_STOP=1",
            "-h",
            directory,
            "-p",
            Integer.toString(port),
            "-U",
            "postgres")
        .require()
        .lines()
        .toList();
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(onInterrupt);
    remove();
  }

  private void remove() {
    asOwner(programs + "/pg_ctl", "stop", "-D", directory, "-m", "immediate");
    asOwner("rm", "-r", directory);
  }

  /** It refuses to run as root. */
  private static String asOwner(String... words) {
    return Command.run(
        Stream.concat(
                Stream.of("env", "-u", "LD_PRELOAD", "-C", "/", "runuser", "-u", "postgres", "--"),
                Stream.of(words))
            .toArray(String[]::new));
  }
}
