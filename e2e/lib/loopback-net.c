// Preloaded into a process, this gives it a place on the loopback cluster's network. It needs no privilege.
//
//   LOOPBACK_NET      a folder of tables: names/NAME holds addresses, and routes/ADDRESS:PORT a Service's targets
//   LOOPBACK_ADDRESS  what the process listens on in place of "any address", and connects from
//   LOOPBACK_SEARCH   the namespace that a short name is looked up in
//   LOOPBACK_DEAF     a file of two ports; what arrives from a port between them is thrown away
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
enum { MAX_ROWS = 64, ROW = 32 };

typedef union {
  struct sockaddr any;
  struct sockaddr_in v4;
  struct sockaddr_in6 v6;
} Address;

static const char *tables = "", *search = "default";
static struct in_addr own;
static const volatile uint16_t *deaf;

__attribute__((constructor)) static void start(void) {
  const char *value;
  if ((value = getenv("LOOPBACK_NET"))) tables = value;
  if ((value = getenv("LOOPBACK_SEARCH"))) search = value;
  inet_aton((value = getenv("LOOPBACK_ADDRESS")) ? value : "127.0.0.1", &own);
  int file = (value = getenv("LOOPBACK_DEAF")) ? open(value, O_RDONLY) : -1;
  if (file >= 0) {
    void *ports = mmap(NULL, 2 * sizeof *deaf, PROT_READ, MAP_SHARED, file, 0);
    if (ports != MAP_FAILED) deaf = ports;
    close(file);
  }
}

static int look_up(const char *table, const char *key, char rows[MAX_ROWS][ROW]) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s/%s", tables, table, key);
  FILE *file = strchr(key, '/') ? NULL : fopen(path, "re");
  if (!file) return -1;
  int count = 0;
  while (count < MAX_ROWS && fscanf(file, "%31s", rows[count]) == 1) count++;
  fclose(file);
  return count;
}

static int copy(Address *to, const struct sockaddr *from, socklen_t size) {
  if (!from || size > sizeof *to || (from->sa_family != AF_INET && from->sa_family != AF_INET6)) return 0;
  memcpy(to, from, size);
  return 1;
}

// The JVM writes IPv4 addresses in IPv6 form.
static struct in_addr host_of(const Address *address) {
  if (address->any.sa_family == AF_INET) return address->v4.sin_addr;
  const struct in6_addr *host = &address->v6.sin6_addr;
  if (IN6_IS_ADDR_LOOPBACK(host)) return (struct in_addr){htonl(INADDR_LOOPBACK)};
  return (struct in_addr){IN6_IS_ADDR_V4MAPPED(host) || IN6_IS_ADDR_UNSPECIFIED(host) ? host->s6_addr32[3] : INADDR_NONE};
}

static void set_host(Address *address, struct in_addr host) {
  if (address->any.sa_family == AF_INET) address->v4.sin_addr = host;
  else address->v6.sin6_addr = (struct in6_addr){.__in6_u.__u6_addr32 = {0, 0, htonl(0xffff), host.s_addr}};
}

int bind(int socket, __CONST_SOCKADDR_ARG wanted, socklen_t size) {
  Address address;
  if (!copy(&address, wanted.__sockaddr__, size) || host_of(&address).s_addr != INADDR_ANY) return REAL(bind)(socket, wanted, size);
  set_host(&address, own);
  return REAL(bind)(socket, &address.any, size);
}

int connect(int socket, __CONST_SOCKADDR_ARG wanted, socklen_t size) {
  static unsigned turn;
  Address to;
  if (!copy(&to, wanted.__sockaddr__, size)) return REAL(connect)(socket, wanted, size);
  struct in_addr host = host_of(&to);
  if (ntohl(host.s_addr) >> 24 != IN_LOOPBACKNET) return errno = ENETUNREACH, -1;

  char key[ROW], targets[MAX_ROWS][ROW];
  snprintf(key, sizeof key, "%s:%d", inet_ntoa(host), ntohs(to.v4.sin_port));
  int count = look_up("routes", key, targets);
  if (count == 0) return errno = ECONNREFUSED, -1;
  if (count > 0) {
    char *target = targets[((unsigned)getpid() + __atomic_fetch_add(&turn, 1, __ATOMIC_RELAXED)) % count];
    inet_aton(strsep(&target, ":"), &host);
    set_host(&to, host);
    to.v4.sin_port = htons(atoi(target));
  }
  if (host.s_addr != htonl(INADDR_LOOPBACK)) {
    Address from = to;
    set_host(&from, own);
    from.v4.sin_port = 0;
    REAL(bind)(socket, &from.any, size);  // Fails, harmlessly, if the program has bound the socket itself.
  }
  return REAL(connect)(socket, &to.any, size);
}

int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints, struct addrinfo **result) {
  struct addrinfo numeric = hints ? *hints : (struct addrinfo){0};
  numeric.ai_flags = (numeric.ai_flags | AI_NUMERICHOST) & ~AI_ADDRCONFIG;
  if (name && strcmp(name, "localhost") == 0) name = "127.0.0.1";
  int outcome = REAL(getaddrinfo)(name, service, &numeric, result);
  if (outcome != EAI_NONAME || !name) return outcome;

  char key[NAME_MAX], rows[MAX_ROWS][ROW];
  snprintf(key, sizeof key, "%s.%s.svc", name, search);
  int count = look_up("names", name, rows);
  if (count < 0) count = look_up("names", key, rows);
  for (int row = 0; row < count; row++) {
    if (REAL(getaddrinfo)(rows[row], service, &numeric, result) != 0) continue;
    outcome = 0;
    while (*result) result = &(*result)->ai_next;
  }
  return outcome;
}

// No address here has a name, so no question reaches the machine's resolver.
int getnameinfo(const struct sockaddr *address, socklen_t size, char *host, socklen_t host_size, char *service,
                socklen_t service_size, int flags) {
  if (flags & NI_NAMEREQD) return EAI_NONAME;
  return REAL(getnameinfo)(address, size, host, host_size, service, service_size, flags | NI_NUMERICHOST);
}

ssize_t read(int file, void *buffer, size_t size) {
  static __typeof__(&read) real;
  if (!real) real = REAL(read);
  ssize_t count = real(file, buffer, size);
  if (count <= 0 || !deaf || !deaf[1]) return count;
  Address peer;
  socklen_t peer_size = sizeof peer;
  if (getpeername(file, &peer.any, &peer_size) != 0 || peer.any.sa_family == AF_UNIX) return count;
  int port = ntohs(peer.v4.sin_port);
  return port < ntohs(deaf[0]) || port > ntohs(deaf[1]) ? count : (errno = EAGAIN, -1);
}
