# From the repository's root: docker build -f deploy/Dockerfile -t pawl:0.1.0 .

FROM node:24-slim AS build
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run prepare && sh deploy/assemble.sh /image

FROM node:24-slim
# At the root, so that a connector in any folder can import "pawl".
COPY --from=build /image/node_modules /node_modules
RUN ln -s /node_modules/pawl/dist/cli/main.js /usr/local/bin/pawl && install -d -o node -g node /data
# A number, since Kubernetes cannot tell from a name that it is not root.
USER 1000:1000
WORKDIR /data
ENV NODE_ENV=production HOME=/tmp PAWL_HOST=0.0.0.0 PAWL_PORT=7420
# Node 24 would keep 128 MB for new objects, which makes a service no faster. Only a flag at its start can say less.
ENV NODE_OPTIONS=--max-semi-space-size=16
EXPOSE 7420
ENTRYPOINT ["pawl"]
CMD ["--help"]
