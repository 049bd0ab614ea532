// Any site can link here, so only a tab that the app has marked erases anything.
if (sessionStorage.getItem('holdall.erase')) {
  const status = document.querySelector('p');
  erase().then(
    () => (status.textContent = 'All that Holdall stored in this browser is erased.'),
    (error) => (status.textContent = `Not erased: ${error.message}. Clear this site's data.`),
  );
} else location.replace('/');

async function erase() {
  // Plain HTTP has neither a service worker nor caches.
  for (const registration of (await navigator.serviceWorker?.getRegistrations()) ?? []) {
    for (const shown of (await registration.getNotifications?.()) ?? []) shown.close();
    await registration.unregister();
  }
  await new Promise((resolve, reject) => {
    const deleting = indexedDB.deleteDatabase('holdall');
    deleting.onsuccess = resolve;
    deleting.onerror = () => reject(deleting.error);
  });
  for (const name of (await window.caches?.keys()) ?? []) await caches.delete(name);
  localStorage.clear();
  sessionStorage.clear();
}
